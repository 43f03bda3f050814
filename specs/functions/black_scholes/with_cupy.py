import cupy as cp
import numpy as np
from cupyx.scipy.special import ndtr


def price(spot: np.ndarray, strike: np.ndarray, years: np.ndarray, rate: float, sigma: float) -> np.ndarray:
    spot, strike, years = map(cp.asarray, (spot, strike, years))
    spread = sigma * cp.sqrt(years)
    d1 = (cp.log(spot / strike) + rate * years) / spread + spread / 2
    return cp.asnumpy(spot * ndtr(d1) - strike * cp.exp(-rate * years) * ndtr(d1 - spread))
