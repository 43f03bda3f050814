import numpy as np
from scipy.special import ndtr


def price(spot: np.ndarray, strike: np.ndarray, years: np.ndarray, rate: float, sigma: float) -> np.ndarray:
    spread = sigma * np.sqrt(years)
    d1 = (np.log(spot / strike) + rate * years) / spread + spread / 2
    return spot * ndtr(d1) - strike * np.exp(-rate * years) * ndtr(d1 - spread)
