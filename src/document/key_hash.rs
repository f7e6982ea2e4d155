//! Hashes that spare a look-up nearly all comparisons of keys.

/// Keys that share one only cost a comparison more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct KeyHash(u8);

impl KeyHash {
    pub(super) const UNSET: Self = Self(0);

    /// The compiler works this out for a literal. The factors keep the fields of a review and of an Application apart.
    #[inline]
    pub(super) fn of(key: &[u8]) -> Self {
        let (Some(first), Some(last)) = (key.first(), key.last()) else { return Self(0) };
        Self((key.len() as u8).wrapping_mul(17).wrapping_add(first.wrapping_mul(3)).wrapping_add(*last))
    }
}

/// Which keys a map may have. Nearly half of all look-ups are for one that is absent, and most of those end here.
#[derive(Clone, Copy, Default)]
pub(super) struct KeySet(u32);

impl KeySet {
    pub(super) const ANY: Self = Self(u32::MAX);

    #[inline]
    pub(super) fn with(self, key: KeyHash) -> Self {
        Self(self.0 | 1 << (key.0 % 32))
    }

    #[inline]
    pub(super) fn may_hold(self, key: KeyHash) -> bool {
        self.0 & 1 << (key.0 % 32) != 0
    }
}

/// `==`, with no call for the short keys that most are.
#[inline]
pub(super) fn is_same_key(one: &[u8], other: &[u8]) -> bool {
    fn ends<const N: usize>(key: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        key.first_chunk().zip(key.last_chunk())
    }
    match one.len() {
        length if length != other.len() => false,
        4..8 => ends::<4>(one) == ends(other),
        8..=16 => ends::<8>(one) == ends(other),
        _ => one == other,
    }
}
