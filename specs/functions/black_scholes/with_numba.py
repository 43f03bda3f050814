import math

import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


@numba.njit
def price_one(spot: float, strike: float, years: float, rate: float, sigma: float) -> float:
    spread = sigma * math.sqrt(years)
    d1 = (math.log(spot / strike) + rate * years) / spread + spread / 2
    return spot * normal_cdf(d1) - strike * math.exp(-rate * years) * normal_cdf(d1 - spread)


@numba.njit
def price(spot: np.ndarray, strike: np.ndarray, years: np.ndarray, rate: float, sigma: float) -> np.ndarray:
    prices = np.empty_like(spot)
    for i in range(spot.size):
        prices[i] = price_one(spot[i], strike[i], years[i], rate, sigma)
    return prices


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def price_in_parallel(spot: np.ndarray, strike: np.ndarray, years: np.ndarray, rate: float, sigma: float) -> np.ndarray:
    prices = np.empty_like(spot)
    for i in numba.prange(spot.size):
        prices[i] = price_one(spot[i], strike[i], years[i], rate, sigma)
    return prices


#### END: numba_parallel
