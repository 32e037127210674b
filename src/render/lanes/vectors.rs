//! Small operations on sixteen numbers, or sixteen 3D vectors, at a time.

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};

use super::{Floats, Words};

const MANTISSA_BITS: u32 = 23;
const MANTISSA: u32 = (1 << MANTISSA_BITS) - 1;
const BITS_OF_ONE: u32 = 1.0_f32.to_bits();

/// The x, y and z of sixteen vectors.
pub type Vectors<S> = [Floats<S>; 3];

#[inline(always)]
pub fn splat_vector<S: Simd>(simd: S, vector: Vec3) -> Vectors<S> {
    [
        Floats::splat(simd, vector.x),
        Floats::splat(simd, vector.y),
        Floats::splat(simd, vector.z),
    ]
}

#[inline(always)]
pub fn dot<S: Simd>([x, y, z]: Vectors<S>, other: Vec3) -> Floats<S> {
    x * other.x + y * other.y + z * other.z
}

#[inline(always)]
pub fn dot_each<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Floats<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn minus<S: Simd>([x, y, z]: Vectors<S>, other: Vec3) -> Vectors<S> {
    [x - other.x, y - other.y, z - other.z]
}

#[inline(always)]
pub fn minus_each<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn scaled<S: Simd>([x, y, z]: Vectors<S>, factors: Floats<S>) -> Vectors<S> {
    [x * factors, y * factors, z * factors]
}

#[inline(always)]
pub fn cross<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

#[inline(always)]
pub fn normalised<S: Simd>([x, y, z]: Vectors<S>) -> Vectors<S> {
    let length = dot_each([x, y, z], [x, y, z]).sqrt().max(f32::MIN_POSITIVE);
    [x / length, y / length, z / length]
}

/// Clamps to between 0 and 1.
#[inline(always)]
pub fn saturate<S: Simd>(values: Floats<S>) -> Floats<S> {
    values.max(0.0).min(1.0)
}

#[inline(always)]
pub fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

/// The values must be less than 2^31.
#[inline(always)]
pub fn to_floats<S: Simd>(values: Words<S>) -> Floats<S> {
    values.bitcast::<i32x16<S>>().to_float()
}

/// Sixteen powers of two, each at least 1. A float's exponent is its logarithm, so they cost almost nothing.
#[derive(Clone, Copy)]
pub struct PowersOfTwo<S: Simd>(Words<S>);

impl<S: Simd> PowersOfTwo<S> {
    #[inline(always)]
    pub fn at_most(values: Floats<S>) -> Self {
        Self(values.max(1.0).bitcast::<Words<S>>() & !MANTISSA)
    }

    #[inline(always)]
    pub fn at_least(values: Floats<S>) -> Self {
        Self((values.max(1.0).bitcast::<Words<S>>() + MANTISSA) & !MANTISSA)
    }

    #[inline(always)]
    pub fn values(self) -> Floats<S> {
        self.0.bitcast()
    }

    #[inline(always)]
    pub fn exponents(self) -> Words<S> {
        (self.0 - BITS_OF_ONE) >> MANTISSA_BITS
    }

    #[inline(always)]
    pub fn reciprocals(self, simd: S) -> Floats<S> {
        (Words::splat(simd, 2 * BITS_OF_ONE) - self.0).bitcast()
    }
}
