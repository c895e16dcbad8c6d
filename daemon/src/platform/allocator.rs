//! `wolfd`'s allocator. The daemon uses the system's, which keeps it small. A scan switches to mimalloc, which is
//! quicker at many small blocks on several threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use libmimalloc_sys::{mi_free, mi_is_in_heap_region, mi_malloc_aligned, mi_realloc_aligned, mi_zalloc_aligned};

/// Each class of larger sizes would take megabytes in each thread.
const LARGEST_FROM_MIMALLOC: usize = 8 << 10;

static PREFERS_SPEED: AtomicBool = AtomicBool::new(false);

/// For the rest of the process.
pub fn prefer_speed() {
    PREFERS_SPEED.store(true, Ordering::Relaxed);
}

fn prefers_speed() -> bool {
    PREFERS_SPEED.load(Ordering::Relaxed)
}

fn suits_mimalloc(size: usize) -> bool {
    size <= LARGEST_FROM_MIMALLOC && prefers_speed()
}

/// A block from before the switch is still the system's.
fn is_from_mimalloc(block: *mut u8) -> bool {
    // SAFETY: it takes any pointer, and only looks the address up.
    prefers_speed() && unsafe { mi_is_in_heap_region(block.cast()) }
}

pub struct Allocator;

// SAFETY: both allocators keep this trait's contract, and each block goes back to the one that made it.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            if suits_mimalloc(layout.size()) {
                mi_malloc_aligned(layout.size(), layout.align()).cast()
            } else {
                System.alloc(layout)
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            if suits_mimalloc(layout.size()) {
                mi_zalloc_aligned(layout.size(), layout.align()).cast()
            } else {
                System.alloc_zeroed(layout)
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, to the block's own allocator.
        unsafe {
            if !is_from_mimalloc(block) {
                return System.realloc(block, layout, size);
            }
            if suits_mimalloc(size) {
                return mi_realloc_aligned(block.cast(), size, layout.align()).cast();
            }
            let grown = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !grown.is_null() {
                grown.copy_from_nonoverlapping(block, layout.size().min(size));
                mi_free(block.cast());
            }
            grown
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on, to the block's own allocator.
        unsafe {
            if is_from_mimalloc(block) {
                mi_free(block.cast());
            } else {
                System.dealloc(block, layout);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_stays_with_its_allocator_across_the_switch_until_it_grows_large() {
        let [small, grown, large] = [8, 4096, 1 << 20].map(|size| Layout::from_size_align(size, 8).unwrap());
        // SAFETY: each block is used within its layout, and freed once.
        unsafe {
            let early = Allocator.alloc_zeroed(small);
            prefer_speed();
            let late = Allocator.alloc_zeroed(small);
            for (block, is_late) in [(early, false), (late, true)] {
                block.write(7);
                let block = Allocator.realloc(block, small, grown.size());
                assert_eq!((block.read(), is_from_mimalloc(block)), (7, is_late));
                let block = Allocator.realloc(block, grown, large.size());
                assert_eq!((block.read(), is_from_mimalloc(block)), (7, false));
                Allocator.dealloc(block, large);
            }
        }
    }
}
