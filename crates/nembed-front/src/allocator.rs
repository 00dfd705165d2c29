//! The system's allocator, with huge pages for large blocks.
//!
//! Most Linux systems give them only on request. They save page faults, and misses in the tables of pages wherever a
//! stage reads all over an array, which makes a fit of a million samples up to a tenth quicker.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// The `#[global_allocator]` of each front end.
#[derive(Debug)]
pub struct Allocator;

// SAFETY: every block is the system's, and advice changes no contents.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(target_os = "linux")]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    /// Two huge pages, so that at least one lies inside.
    const LARGE: usize = 4 << 20;
    const PAGE: usize = 4096;
    if size >= LARGE && !block.is_null() {
        // The advice covers the block's own pages in full. A mapping that it split could no longer grow in place.
        let start = block.map_addr(|address| address & !(PAGE - 1));
        // SAFETY: this advice neither reads nor writes, and a refusal does no harm.
        unsafe { libc::madvise(start.cast(), size + (block.addr() - start.addr()), libc::MADV_HUGEPAGE) };
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn advised(block: *mut u8, _size: usize) -> *mut u8 {
    block
}
