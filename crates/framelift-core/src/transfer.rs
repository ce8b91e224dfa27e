//! What the values of display-ready colour mean.

use crate::shaders::shared_transfer::Coding;
use crate::{Error, Format, Result, ensure_within};

/// The curve between the values that an image stores and light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transfer {
    /// The sRGB curve, with BT.709 primaries. The only choice for an sRGB format.
    #[default]
    Srgb,
    /// Linear light with BT.709 primaries, where 1 is white.
    Linear,
    /// HDR10: SMPTE ST 2084, with BT.2020 primaries.
    Pq,
    /// Linear light with BT.709 primaries, where 1 is 80 nits. Values may be negative, or past 1.
    ScRgb,
}

/// The range of an HDR picture, in nits. It applies to [`Transfer::Pq`] and [`Transfer::ScRgb`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Luminance {
    /// Black. The default is 0.
    pub min_nits: f32,
    /// The brightest highlight. The default is 1000.
    pub max_nits: f32,
    /// The brightness of white in an SDR image shown with it, such as UI. The default is ITU-R BT.2408's 203.
    pub white_nits: f32,
}

impl Default for Luminance {
    fn default() -> Self {
        Self { min_nits: 0.0, max_nits: 1000.0, white_nits: 203.0 }
    }
}

const PQ_NITS: f32 = 10_000.0;
const SCRGB_NITS: f32 = 80.0;

// As in `shared/transfer.wgsl`.
const SRGB: u32 = 0;
const PQ: u32 = 1;
const LINEAR: u32 = 2;

fn pq_code(nits: f32) -> f32 {
    let root = (nits / PQ_NITS).powf(2610.0 / 16384.0);
    ((3424.0 / 4096.0 + 2413.0 / 128.0 * root) / (1.0 + 2392.0 / 128.0 * root)).powf(2523.0 / 32.0)
}

impl Luminance {
    fn validate(self) -> Result<()> {
        ensure_within("luminance.max_nits", self.max_nits, 1.0..=PQ_NITS)?;
        ensure_within("luminance.min_nits", self.min_nits, 0.0..=self.max_nits / 2.0)?;
        ensure_within("luminance.white_nits", self.white_nits, 1.0..=PQ_NITS)
    }
}

impl Transfer {
    /// Tells shaders what they read from an image of `format`. `field` names this transfer in a refusal.
    pub(crate) fn coding(self, field: &'static str, format: Format, luminance: Luminance) -> Result<Coding> {
        luminance.validate()?;
        if format.is_srgb() && self != Self::Srgb {
            let fix = format!("give Srgb for an image in {format:?}, or use a Unorm format");
            return Err(Error::invalid(field, format_args!("{self:?}"), fix));
        }
        let Luminance { min_nits, max_nits, white_nits } = luminance;
        let sdr = |transfer| Coding { transfer, unit: 1.0, peak: 1.0, range: [1.0, 0.0] };
        let hdr = |transfer, nits: f32, range| Coding {
            transfer,
            unit: nits / white_nits,
            peak: (max_nits / white_nits).max(1.0),
            range,
        };
        Ok(match self {
            Self::Srgb if !format.is_srgb() => sdr(SRGB),
            Self::Srgb | Self::Linear => sdr(LINEAR),
            Self::Pq => {
                let span = pq_code(max_nits) - pq_code(min_nits);
                hdr(PQ, PQ_NITS, [1.0 / span, -pq_code(min_nits) / span])
            }
            Self::ScRgb => hdr(LINEAR, SCRGB_NITS, [SCRGB_NITS / white_nits, -min_nits / white_nits]),
        })
    }
}
