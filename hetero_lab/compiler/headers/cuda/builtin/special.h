// The special functions that C's library lacks. They work in double. D is always double: it only keeps a body
// from being instantiated until it is called.
#pragma once

namespace __hl {

// The x >= 0 for which erf(x) = p and erfc(x) = q. Whichever of the two is smaller holds more digits.
template <class D>
__HL_BUILTIN D invert_error(D p, D q) {
  // A start within 0.003, from Abramowitz and Stegun's formula 26.2.22, then Halley's method.
  D t = sqrt(2 * (M_LN2 - log(q)));
  D x = pick(p < 0.25, p / M_2_SQRTPI,
             (t - (2.30753 + 0.27061 * t) / (1 + (0.99229 + 0.04481 * t) * t)) * M_SQRT1_2);
  for (int i = 0; i < 4; i++) {
    D step = pick(p < q, erf(x) - p, q - erfc(x)) / (M_2_SQRTPI * exp(-x * x));
    x -= step / (1 + x * step);
  }
  return pick<D>(q == 0, INFINITY, x);
}

template <class D>
__HL_BUILTIN D invert_erfc(D y) {
  return copysign(invert_error(fabs(1 - y), pick(y < 1, y, 2 - y)), 1 - y);
}

template <class D>
__HL_BUILTIN D scaled_erfc(D x) {
  // exp would magnify the rounding of x * x, so the part that is lost is put back.
  D square = __hl_fmul_rounded(x, x, __HL_NEAREST), near = exp(square) * erfc(x) * (1 + fma(x, x, -square));
  D s = -0.5 / square;
  D far =
      (1 + s * (1 + 3 * s * (1 + 5 * s * (1 + 7 * s * (1 + 9 * s * (1 + 11 * s)))))) * (M_2_SQRTPI / 2) / x;
  return pick<D>(x < -27, INFINITY, pick(x < 26, near, far));
}

template <class D>
__HL_BUILTIN D normal_cdf(D x) {
  // The same for the rounding of x / sqrt(2), whose second part in a double is -4.8e-17.
  const D root = M_SQRT1_2, rest = M_SQRT1_2 - root - 4.833646656726457e-17;
  D y = __hl_fmul_rounded(-x, root, __HL_NEAREST), lost = fma(-x, root, -y) - x * rest;
  return erfc(y) / 2 * pick<D>((y > 1) & (y < 30), 1 - 2 * y * lost, 1);
}

template <class D>
struct Bessel {
  D j0, j1, jn, y0, y1;
};

// Miller's downward recurrence gives every J up to a factor, and Neumann's series gives Y from them.
template <class D>
__HL_BUILTIN Bessel<D> bessel_near(int n, D x) {
  D above = 0, here = 1e-280, wanted = 0, norm = 0, even = 0, odd = 0, reach = fmax(x, n);
  for (int k = reach + 20 + 12 * cbrt(reach); k > 0; k--) {
    int half = k / 2;
    D term = pick(half & 1, -here, here), scale = pick(fabs(here) > 1, 1e-200, 1);
    wanted = pick(k == n, here, wanted) * scale;
    norm = (norm + pick(k & 1, D(0), 2 * here)) * scale;
    even = (even + pick(k & 1, D(0), term / half)) * scale;
    odd = (odd + pick((k & 1) & (k > 1), term * k / half / (half + 1), 0)) * scale;
    D below = 2 * k / x * (here * scale) - above * scale;
    above = here * scale, here = below;
  }
  norm += here;
  D j0 = here / norm, j1 = above / norm, logarithm = log(x / 2) + 0.57721566490153286;
  return {j0, j1, pick(n == 0, j0, wanted / norm), M_2_PI * (logarithm * j0 - 2 * even / norm),
          M_2_PI * ((logarithm - 1) * j1 - j0 / x - odd / norm)};
}

// Hankel's expansion for orders 0 and 1, which is exact in double from x = 30.
template <class D>
__HL_BUILTIN Bessel<D> bessel_far(D x) {
  D p0 = 0, q0 = 0, p1 = 0, q1 = 0, t0 = 1, t1 = 1;
  for (int k = 1; k < 20; k += 2) {
    D first = (2 * k - 1) * (2 * k - 1), second = (2 * k + 1) * (2 * k + 1);
    p0 += t0, t0 *= -first / (8 * k * x), q0 += t0, t0 *= second / (8 * (k + 1) * x);
    p1 += t1, t1 *= (4 - first) / (8 * k * x), q1 += t1, t1 *= (second - 4) / (8 * (k + 1) * x);
  }
  D size = M_2_SQRTPI / 2 / sqrt(x), c = (cos(x) + sin(x)) * size, s = (sin(x) - cos(x)) * size;
  return {p0 * c - q0 * s, p1 * s + q1 * c, 0, p0 * s + q0 * c, q1 * s - p1 * c};
}

// The upward recurrence, which is stable for Y, and for J while n < x.
template <class D>
__HL_BUILTIN D bessel_climb(int n, D x, D here, D above) {
  for (int k = 1; k <= n; k++) {
    D next = pick(isinf(above), above, 2 * k / x * above - here);
    here = above, above = next;
  }
  return here;
}

template <class D>
__HL_BUILTIN D bessel_j(int n, D x) {
  D size = fabs(x), result;
  if (size < 1e-9) {
    result = pow(size / 2, n) / tgamma(n + D(1));
  } else if ((size < 30) | (size <= n)) {
    result = bessel_near(n, size).jn;
  } else {
    Bessel<D> far = bessel_far(size);
    result = pick<D>(isinf(x), 0, bessel_climb(n, size, far.j0, far.j1));
  }
  return pick<D>(n < 0, NAN, pick(n & sign_bit(x), -result, result));
}

template <class D>
__HL_BUILTIN D bessel_y(int n, D x) {
  Bessel<D> low = {1, 0, 0, M_2_PI * (log(x) - 0.11593151565841245), -M_2_PI / fabs(x)};
  if (x >= 30)
    low = bessel_far(x);
  else if (x >= 1e-10)
    low = bessel_near(0, x);
  return pick<D>((n < 0) | (x < 0), NAN, pick<D>(isinf(x), 0, bessel_climb(n, x, low.y0, low.y1)));
}

// For orders 0 and 1: the power series, or from 20 the asymptotic one.
template <class D>
__HL_BUILTIN D bessel_i(int n, D x) {
  D size = fabs(x), term = 1, sum = 1;
  for (int k = 1; k < 40; k++) {
    sum += term *=
        pick(size < 20, x * x / (4 * k * (k + n)), ((2 * k - 1) * (2 * k - 1) - 4 * n) / (8 * k * size));
  }
  D root = exp(size / 2), far = sum * root / sqrt(2 * M_PI * size) * root;
  D result = pick(size < 20, sum * pick(n, size / 2, 1), pick(isinf(x), size, far));
  return pick(n, copysign(result, x), result);
}

}  // namespace __hl

#define __HL_SPECIAL(name, result)               \
  template <class T, class D = double>           \
  __HL_ANYWHERE __hl::real<T> name(T argument) { \
    D x = argument;                              \
    return result;                               \
  }                                              \
  template <class T = float>                     \
  __HL_ANYWHERE float name##f(__hl::same<T> x) { \
    return name(x);                              \
  }

__HL_SPECIAL(erfinv, copysign(__hl::invert_error(fabs(x), 1 - fabs(x)), x))
__HL_SPECIAL(erfcinv, __hl::invert_erfc(x))
__HL_SPECIAL(erfcx, __hl::scaled_erfc(x))
__HL_SPECIAL(normcdf, __hl::normal_cdf(__hl::real<T>(x)))
__HL_SPECIAL(normcdfinv, -M_SQRT2 *__hl::invert_erfc(2 * x))
__HL_SPECIAL(j0, __hl::bessel_j(0, x))
__HL_SPECIAL(j1, __hl::bessel_j(1, x))
__HL_SPECIAL(y0, __hl::bessel_y(0, x))
__HL_SPECIAL(y1, __hl::bessel_y(1, x))
__HL_SPECIAL(cyl_bessel_i0, __hl::bessel_i(0, x))
__HL_SPECIAL(cyl_bessel_i1, __hl::bessel_i(1, x))
__HL_GENERAL(T, jn, (int n, __HL_IN x), return __hl::bessel_j(n, x + 0.0))
__HL_GENERAL(T, yn, (int n, __HL_IN x), return __hl::bessel_y(n, x + 0.0))
