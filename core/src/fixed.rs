//! Fixed-point functions. Their rounding is part of the model format.

/// The square root, rounded down.
pub const fn square_root(value: u32) -> u32 {
    // The Arm cores without compare-and-swap, such as the Cortex-M0, also lack division.
    if cfg!(all(target_arch = "arm", not(target_has_atomic = "32"))) {
        root_by_digits(value)
    } else {
        root_by_newton(value)
    }
}

/// Starts above the root, and falls until it would rise again.
const fn root_by_newton(value: u32) -> u32 {
    let mut root = 1 << (u32::BITS - value.leading_zeros()).div_ceil(2);
    while let Some(quotient) = value.checked_div(root)
        && quotient < root
    {
        root = (root + quotient) / 2;
    }
    root
}

const fn root_by_digits(value: u32) -> u32 {
    let (mut root, mut bit) = (0, 1 << 15);
    while bit != 0 {
        let trial = root | bit;
        if trial * trial <= value {
            root = trial;
        }
        bit >>= 1;
    }
    root
}

/// The base-2 logarithm times 4,096: exact at powers of two, and linear between them.
pub fn log2_q12(value: u16) -> i32 {
    let value = u32::from(value.max(1));
    let whole = 31 - value.leading_zeros();
    ((whole << 12) + (((value << 12) >> whole) & 0xFFF)) as i32
}

/// 4,096 times the logistic function at 0, 0.25, ... 8.
const SIGMOID: [u16; 33] = [
    2048, 2303, 2550, 2782, 2994, 3184, 3349, 3490, 3608, 3705, 3785, 3850, 3902, 3943, 3976, 4002,
    4022, 4038, 4051, 4061, 4069, 4075, 4079, 4083, 4086, 4088, 4090, 4091, 4092, 4093, 4094, 4094,
    4095,
];

/// The logistic function, with argument and result scaled by 4,096. The error is under 0.001.
pub fn sigmoid_q12(value: i32) -> i32 {
    let magnitude = value.unsigned_abs();
    let upper = match SIGMOID.get((magnitude >> 10) as usize..) {
        Some(&[low, high, ..]) => {
            let (low, high) = (i32::from(low), i32::from(high));
            low + (((high - low) * (magnitude & 0x3FF) as i32 + 0x200) >> 10)
        }
        _ => 4096,
    };
    if value < 0 { 4096 - upper } else { upper }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn square_root_rounds_down() {
        let around_squares = (1..=0xFFFF).flat_map(|root| [root * root - 1, root * root]);
        for value in (0..70_000)
            .chain((0..=u32::MAX).step_by(65_537))
            .chain(around_squares)
        {
            assert_eq!(root_by_digits(value), value.isqrt());
            assert_eq!(root_by_newton(value), value.isqrt());
        }
    }

    #[test]
    fn logarithm_is_linear_between_powers_of_two() {
        assert_eq!(
            [1, 2, 3, 48, 65_535].map(log2_q12),
            [0, 4096, 6144, 22_528, 65_535]
        );
    }

    #[test]
    fn sigmoid_is_within_its_stated_error() {
        for value in (-50_000..50_000).chain([i32::MIN, i32::MAX]) {
            let exact = 1.0 / (1.0 + libm::exp(-f64::from(value) / 4096.0));
            assert!(
                (f64::from(sigmoid_q12(value)) / 4096.0 - exact).abs() < 0.001,
                "{value}"
            );
        }
    }
}
