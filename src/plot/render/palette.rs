//! The colours of fills, and of the marks that lie on them. A fill brings its own background, so these are the same on
//! light and dark themes.

use ratatui::style::Color;

use crate::notation::{Charset, Colours, Role};
use crate::plot::chart::{BANDS, INKS, LEVELS, LIGHTS, Shade};

/// A colour in 24 bits, with its stand-in among xterm's 256. The nearest of those is often a grey, so each is chosen by
/// eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour {
    pub rgb: u32,
    index: u8,
}

const fn colour(rgb: u32, index: u8) -> Colour {
    Colour { rgb, index }
}

/// From deep water to sand.
const TERRAIN: [Colour; BANDS as usize] = [
    colour(0x0e1238, 17),
    colour(0x152c5e, 18),
    colour(0x194b72, 24),
    colour(0x1e6a76, 30),
    colour(0x3a8368, 66),
    colour(0x6c975e, 108),
    colour(0xa5a368, 144),
];
/// Each band of a surface in shadow, in half light and in full light, among xterm's 256.
const LIT_TERRAIN: [[u8; 3]; BANDS as usize] =
    [[17, 17, 18], [17, 18, 19], [24, 24, 31], [23, 30, 30], [59, 66, 66], [65, 108, 108], [101, 144, 187]];
/// For each class: its region where the model is unsure, its region where it is sure, and its rows.
const CLASSES: [[Colour; 3]; 10] = [
    [colour(0x3a4c66, 60), colour(0x1a5490, 25), colour(0xc0f0ff, 159)],
    [colour(0x66503e, 95), colour(0x9c561c, 130), colour(0xffe8a8, 229)],
    [colour(0x3e5a48, 65), colour(0x20703c, 28), colour(0xc8ffb8, 157)],
    [colour(0x584060, 96), colour(0x7c3088, 90), colour(0xffc8ff, 225)],
    [colour(0x5c3a40, 52), colour(0x8c2834, 88), colour(0xffb0b0, 217)],
    [colour(0x303038, 237), colour(0x55555f, 240), colour(0xffffff, 231)],
    [colour(0x28484c, 23), colour(0x147880, 30), colour(0xa8fff0, 123)],
    [colour(0x50502c, 58), colour(0x7c7c14, 100), colour(0xffff90, 228)],
    [colour(0x38305c, 54), colour(0x4830a8, 56), colour(0xd8c8ff, 189)],
    [colour(0x583448, 89), colour(0xa82868, 125), colour(0xffc0dc, 218)],
];
/// From bright blue below 0, through grey, to bright orange above it: the hues of classes 0 and 1.
const SIGNED: [Colour; 2 * LEVELS as usize + 1] = [
    colour(0x8fd4ff, 117),
    colour(0x46a0ec, 39),
    colour(0x2c72b8, 32),
    colour(0x2c4e78, 24),
    colour(0x383a40, 237),
    colour(0x74502a, 94),
    colour(0xb46a1c, 166),
    colour(0xf09028, 208),
    colour(0xffcc80, 222),
];
const GREYS: [Colour; INKS as usize] = [
    colour(0x303030, 236),
    colour(0x585858, 240),
    colour(0x808080, 244),
    colour(0xa8a8a8, 248),
    colour(0xd0d0d0, 252),
    colour(0xffffff, 231),
];
/// Each run on dark ground and on light ground, in the hue that it has on the terminal's own background.
const SERIES: [[Colour; 2]; 6] = [
    [colour(0xd8ecff, 195), colour(0x001a99, 19)],
    [colour(0xff8fff, 213), colour(0x8a0080, 90)],
    [colour(0xffc020, 220), colour(0x7a3000, 94)],
    [colour(0x90ff70, 119), colour(0x004d00, 22)],
    [colour(0xd0d0d0, 252), colour(0x000000, 16)],
    [colour(0xff8878, 210), colour(0xa00000, 124)],
];

impl Colour {
    pub fn on_terminal(self, colours: Colours) -> Color {
        if colours == Colours::Rgb { Color::from_u32(self.rgb) } else { Color::Indexed(self.index) }
    }
}

pub fn of_shade(shade: Shade) -> Colour {
    match shade {
        Shade::Empty => colour(0x16181d, 234),
        Shade::Failed => colour(0x6e2a30, 52),
        Shade::Height(band) => TERRAIN[usize::from(band)],
        Shade::Lit { band, light } => {
            // The lowest bands are lightened most, to stand out from the space around the surface.
            let brightness = (0.62 + 0.13 * f32::from(light)) * (1.0 + 0.5 / f32::from(1 + band * band));
            let channels =
                TERRAIN[usize::from(band)].rgb.to_be_bytes().map(|part| (f32::from(part) * brightness) as u8);
            colour(u32::from_be_bytes(channels), LIT_TERRAIN[usize::from(band)][usize::from(light * 2 / (LIGHTS - 1))])
        }
        Shade::Wall { is_lit: true } => colour(0x3c3e46, 238),
        Shade::Wall { is_lit: false } | Shade::Floor => colour(0x2a2c33, 236),
        Shade::Sheet { is_light: true } => colour(0x2a62a8, 25),
        Shade::Sheet { is_light: false } => colour(0x214f8c, 24),
        Shade::Class { class, is_sure } => CLASSES[usize::from(class) % CLASSES.len()][usize::from(is_sure)],
        Shade::Signed(level) => SIGNED[(level + LEVELS) as usize],
        Shade::Ink(ink) => GREYS[usize::from(ink)],
        Shade::Count { is_right, is_large } => CLASSES[if is_right { 2 } else { 4 }][usize::from(is_large)],
    }
}

/// The colour of a mark that lies on this shade.
pub fn of_mark(role: Role, ground: Shade) -> Colour {
    let is_light =
        matches!(ground, Shade::Height(5..) | Shade::Lit { band: 5.., light: 2.. } | Shade::Signed(..=-3 | 3..));
    let on_dark_and_light = match role {
        Role::Series(index) => SERIES[usize::from(index) % SERIES.len()],
        Role::Class(class) => [CLASSES[usize::from(class) % CLASSES.len()][2]; 2],
        Role::Highlight | Role::Bad => SERIES[5],
        Role::Good => SERIES[3],
        Role::Warning => SERIES[1],
        Role::Faint => [colour(0xa4a8b0, 248), colour(0x484848, 239)],
        _ => [colour(0xffffff, 231), colour(0x000000, 16)],
    };
    on_dark_and_light[usize::from(is_light)]
}

/// The character for a shade where there is no colour to fill with.
pub fn character(shade: Shade, charset: Charset) -> char {
    let nth =
        |unicode: &str, ascii: &str, index: u8| charset.pick(unicode, ascii).chars().nth(index.into()).unwrap_or(' ');
    match shade {
        Shade::Empty | Shade::Floor | Shade::Count { .. } => ' ',
        Shade::Failed => 'x',
        Shade::Wall { .. } => charset.pick('│', '|'),
        Shade::Height(band) => nth("░░     ", "  ..::+", band),
        Shade::Lit { band, .. } => nth("░░     ", "..::++#", band),
        Shade::Sheet { .. } => charset.pick('░', ':'),
        Shade::Class { class, .. } => nth(" ·:'`,;-~\"", " .:'`,;-~\"", class % 10),
        Shade::Signed(level) => nth("==--·++##", "==--.++##", (level + LEVELS) as u8),
        Shade::Ink(ink) => nth(" .:+##", " .:+##", ink),
    }
}
