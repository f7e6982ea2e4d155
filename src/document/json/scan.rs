//! The hot loops of JSON, sixteen bytes at a time.

use wide::u8x16;

use crate::document::ParseError;

/// Where the part of a string's content that needs no decoding ends, if that content starts at `at`.
#[inline]
pub(super) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..at + 16).and_then(<[u8]>::first_chunk) {
        let block = u8x16::from_array(*block);
        let is_control = block.min(u8x16::splat(0x1f)).simd_eq(block);
        let stops = (block.simd_eq(u8x16::splat(b'"')) | block.simd_eq(u8x16::splat(b'\\')) | is_control).to_bitmask();
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        at += 16;
    }
    at + plain_length(bytes.get(at..).unwrap_or_default())
}

/// For the last few bytes of a text.
#[cold]
fn plain_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte != b'"' && byte != b'\\' && byte >= 0x20).count()
}

pub(super) struct Container {
    pub(super) length: usize,
    pub(super) depth: usize,
}

/// The map or list that starts `bytes`, found by counting the brackets that stand outside strings.
pub(super) fn container(bytes: &[u8], max_depth: usize) -> Result<Container, ParseError> {
    let (blocks, padded) = blocks_of(bytes);
    let mut strings = Strings::default();
    let (mut depth, mut deepest) = (0_usize, 0);
    for (number, block) in blocks.iter().chain([&padded]).enumerate() {
        let masks = Masks::of(block);
        let outside = !strings.advance(masks.quotes, masks.backslashes);
        let mut brackets = (masks.opening | masks.closing) & outside;
        while brackets != 0 {
            let position = brackets.trailing_zeros();
            brackets &= brackets - 1;
            depth = if masks.opening >> position & 1 == 1 { depth + 1 } else { depth.saturating_sub(1) };
            if depth == 0 {
                return Ok(Container { length: number * 64 + position as usize + 1, depth: deepest });
            }
            if depth > deepest {
                deepest = depth;
                if depth > max_depth {
                    return Err(ParseError::too_deep(0));
                }
            }
        }
    }
    Err(ParseError::syntax(0, "this map or list is not closed"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JsonCount {
    /// At least as many as there are below the root: each follows a `,`, `[` or `{`.
    pub values: usize,
    pub keys: usize,
}

impl JsonCount {
    /// Counts without parsing. What stands in a string does not count.
    pub fn of(bytes: &[u8]) -> Self {
        let (blocks, padded) = blocks_of(bytes);
        let (mut count, mut strings) = (Self::default(), Strings::default());
        for block in blocks.iter().chain([&padded]) {
            let masks = Masks::of(block);
            let outside = !strings.advance(masks.quotes, masks.backslashes);
            count.values += ((masks.opening | positions(block, b',')) & outside).count_ones() as usize;
            count.keys += (positions(block, b':') & outside).count_ones() as usize;
        }
        count
    }
}

fn positions(block: &[u8; 64], byte: u8) -> u64 {
    let bits = |lane: &[u8; 16]| u64::from(u8x16::from_array(*lane).simd_eq(u8x16::splat(byte)).to_bitmask());
    block.as_chunks::<16>().0.iter().rev().fold(0, |found, lane| found << 16 | bits(lane))
}

/// The whole blocks, and the rest filled up with blanks.
#[inline]
fn blocks_of(bytes: &[u8]) -> (&[[u8; 64]], [u8; 64]) {
    let (blocks, tail) = bytes.as_chunks::<64>();
    let mut padded = [b' '; 64];
    padded.iter_mut().zip(tail).for_each(|(slot, &byte)| *slot = byte);
    (blocks, padded)
}

/// One bit for each byte of a block.
#[derive(Default)]
struct Masks {
    quotes: u64,
    backslashes: u64,
    opening: u64,
    closing: u64,
}

impl Masks {
    #[inline]
    fn of(block: &[u8; 64]) -> Self {
        let mut masks = Self::default();
        for (number, lane) in block.as_chunks::<16>().0.iter().enumerate() {
            let lane = u8x16::from_array(*lane);
            // `[` and `]` differ from `{` and `}` in this bit alone.
            let folded = lane | u8x16::splat(0x20);
            let bits = |lane: u8x16, byte| u64::from(lane.simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * number);
            masks.quotes |= bits(lane, b'"');
            masks.backslashes |= bits(lane, b'\\');
            masks.opening |= bits(folded, b'{');
            masks.closing |= bits(folded, b'}');
        }
        masks
    }
}

/// What one block hands to the next.
#[derive(Default)]
struct Strings {
    /// All ones if the last block ended inside a string.
    inside: u64,
    /// 1 if it ended in a backslash that escapes the next byte.
    escaped: u64,
}

impl Strings {
    /// The bytes of this block that are inside a string.
    #[inline]
    fn advance(&mut self, quotes: u64, backslashes: u64) -> u64 {
        let mut escaped = std::mem::take(&mut self.escaped);
        let mut escapes = backslashes & !escaped;
        while escapes != 0 {
            let escape = 1 << escapes.trailing_zeros();
            escaped |= escape << 1;
            self.escaped = escape >> 63;
            escapes &= !(escape | escape << 1);
        }
        // A running parity of the quotes.
        let mut inside = quotes & !escaped;
        for shift in [1, 2, 4, 8, 16, 32] {
            inside ^= inside << shift;
        }
        inside ^= self.inside;
        self.inside = 0_u64.wrapping_sub(inside >> 63);
        inside
    }
}
