//! The bytes after each device buffer, which show a write past its end.

use super::BufferId;

pub const GUARD_BYTES: usize = 256;

pub type Guard = [u8; GUARD_BYTES];

/// A number near 1 in either floating-point type, so that arithmetic changes it. Each buffer has
/// its own, so that copying one element too many does too. No byte is a likely one, such as 0.
pub fn guard_of(buffer: BufferId) -> Guard {
    let word = [0x85 + (buffer.0 % 100) as u8, 0xa5, 0xc3, 0x3f];
    std::array::from_fn(|index| word[index % word.len()])
}
