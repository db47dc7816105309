//! Arithmetic that compiles to vector instructions and gives the same bits on every CPU.
//!
//! Nothing here fuses a multiply with an add or leaves the order of a sum to the compiler.

use rand_core::SeedableRng;

/// The number of values that hot loops handle together.
pub const LANES: usize = 16;

/// One group of values.
pub type Lanes = [f32; LANES];

/// The seeded source of every random choice.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one use of a seed. Different `stream`s are independent.
pub fn random(seed: u64, stream: u64) -> Random {
    Random::seed_from_u64(seed ^ stream.wrapping_mul(0xD1B5_4A32_D192_ED03))
}

/// Compiles a function both for the baseline CPU and for AVX2, and chooses at run time. What it
/// calls must be inlined to benefit.
macro_rules! vectorized {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx+avx2+bmi1+bmi2+lzcnt+popcnt"))]
        $function
    };
}
pub(crate) use vectorized;

/// `sum += factor * values`.
#[inline(always)]
pub fn add_scaled(sum: &mut Lanes, factor: f32, values: &Lanes) {
    let (old, values) = (*sum, *values);
    *sum = std::array::from_fn(|lane| old[lane] + factor * values[lane]);
}

/// The sum of the lanes, added by halves.
#[inline(always)]
pub fn total(lanes: Lanes) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

/// The natural logarithm of a positive normal number, to within 2e-6 and its own rounding.
#[inline(always)]
pub fn ln(value: f32) -> f32 {
    // Split off a power of two, leaving a mantissa between the roots of 1/2 and 2.
    let exponent = (value.to_bits() as i32 - 0x3F35_04F3) >> 23;
    let mantissa = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent as f32 * std::f32::consts::LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.4))
}

#[cfg(test)]
mod tests {
    #[test]
    fn logarithm_is_within_its_stated_error() {
        for step in -4000..4000 {
            let value = libm::expf(step as f32 / 500.0);
            assert!((f64::from(super::ln(value)) - libm::log(value.into())).abs() < 2.5e-6);
        }
    }
}
