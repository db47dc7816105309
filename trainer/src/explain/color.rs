//! Colors that readers with any kind of color blindness can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Color(u32);

impl Color {
    pub const WHITE: Self = Self(0xFFFFFF);
    pub const INK: Self = Self(0x1B1F27);
    /// The nodes of a mask that has no root.
    pub const SAND: Self = Self(0xFDEBB3);

    /// From no response to the strongest. Lightness falls all the way, so hue is never needed.
    pub const RESPONSES: [Self; 5] = [
        Self::WHITE,
        Self(0xFDE9A8),
        Self(0xF5A07A),
        Self(0xBE4785),
        Self(0x4B1D78),
    ];

    /// Okabe and Ito's palette. Classes are always named too, since it repeats after eight.
    pub fn of_class(class: usize) -> Self {
        const PALETTE: [u32; 8] = [
            0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0xF0E442, 0x555555,
        ];
        Self(PALETTE[class % PALETTE.len()])
    }

    /// The color at `share`, from 0 to 1, of the way through two or more evenly spaced stops.
    pub fn along(stops: &[Self], share: f64) -> Self {
        let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
        let stop = (place as usize).min(stops.len() - 2);
        let (from, to) = (stops[stop].channels(), stops[stop + 1].channels());
        let mixed = (0..3).map(|at| from[at] + (to[at] - from[at]) * (place - stop as f64));
        Self(mixed.fold(0, |color, channel| color << 8 | channel.round() as u32))
    }

    /// The color for text on this one.
    pub fn text(self) -> Self {
        // Squaring stands in for the sRGB curve.
        let [red, green, blue] = self
            .channels()
            .map(|channel| channel * channel / (255.0 * 255.0));
        if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.26 {
            Self::INK
        } else {
            Self::WHITE
        }
    }

    fn channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from(self.0 >> shift & 0xFF))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
