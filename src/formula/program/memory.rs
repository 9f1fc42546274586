//! The memory that a program runs in.

use super::instruction::LANES;

/// Numbers that start at a line of the cache. A clone starts out empty.
#[derive(Debug, Default)]
pub struct Memory {
    numbers: Vec<f64>,
    start: usize,
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Memory {
    pub fn zeros(size: usize) -> Self {
        let numbers = vec![0.0; size + LANES];
        Self { start: numbers.as_ptr().align_offset(size_of::<[f64; LANES]>()).min(LANES), numbers }
    }
}

impl std::ops::Deref for Memory {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.numbers[self.start..]
    }
}

impl std::ops::DerefMut for Memory {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.numbers[self.start..]
    }
}
