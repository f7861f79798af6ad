"""A callable kernel with a peak between the points of a coarse grid is resolved or rejected."""

import math

import numpy as np
import pytest
from scipy import special, stats

import nx_exchangeable as nxe

N, BASE, HEIGHT = 2000, 0.001, 0.9


def build_ensemble(profile, base=lambda a, b: BASE):
    def evaluate_kernel(a, b):
        return base(a, b) + HEIGHT * profile(a) * profile(b)

    return nxe.HiddenVariableEnsemble(N, stats.uniform(), kernel=evaluate_kernel)


def create_gaussian(center, width):
    return lambda h: np.exp(-(((h - center) / width) ** 2) / 2)


@pytest.mark.parametrize("half_width", [0.01, 0.0015, 0.0006])
def test_narrow_step_kernel_raises(half_width):
    ensemble = build_ensemble(lambda h: abs(h - 0.37) < half_width)
    with pytest.raises(nxe.ParameterError, match=r"narrow peak.*relative_fluctuations"):
        nxe.exact_fluctuations(ensemble, "triangle")
    with pytest.raises(nxe.ParameterError, match="narrow peak"):
        ensemble.link_probability()


@pytest.mark.parametrize(("center", "width"), [(0.37, 0.01), (0.8, 0.007), (0.02, 0.004)])
def test_narrow_gaussian_kernel_is_resolved(center, width):
    # The integrals of the Gaussian and of its square.
    first, second = width * math.sqrt(2 * math.pi), width * math.sqrt(math.pi)
    ensemble = build_ensemble(create_gaussian(center, width))
    assert ensemble.link_probability() == pytest.approx(BASE + HEIGHT * first**2, rel=1e-6)
    t = (
        BASE**3
        + 3 * BASE**2 * HEIGHT * first**2
        + 3 * BASE * HEIGHT**2 * first**2 * second
        + HEIGHT**3 * second**3
    )
    mean = nxe.exact_fluctuations(ensemble, "triangle")["mean"].item()
    assert mean == pytest.approx(special.comb(N, 3) * t, rel=1e-6)


def test_low_amplitude_peak_on_slope_is_resolved():
    ensemble = build_ensemble(
        lambda h: 0.1 * create_gaussian(0.37, 0.006)(h), base=lambda a, b: a * b / 2
    )
    peak_integral = HEIGHT * 0.1**2 * 2 * math.pi * 0.006**2
    assert ensemble.link_probability() == pytest.approx(1 / 8 + peak_integral, rel=1e-6)
