//! Having SQLite allocate with mimalloc. Filling a search index is mostly chasing small blocks.

use std::ffi::{c_int, c_void};

use libmimalloc_sys::{mi_free, mi_good_size, mi_malloc, mi_realloc, mi_usable_size};
use rusqlite::ffi;

/// # Safety
/// The process must have no other thread. Once it has used SQLite, this does nothing.
pub unsafe fn use_fast_allocator() {
    let methods = ffi::sqlite3_mem_methods {
        xMalloc: Some(allocate),
        xFree: Some(mi_free),
        xRealloc: Some(reallocate),
        xSize: Some(size_of_block),
        xRoundup: Some(round_up),
        xInit: Some(start),
        xShutdown: None,
        pAppData: std::ptr::null_mut(),
    };
    // SAFETY: by the caller's promise nothing else calls SQLite meanwhile. It copies `methods`.
    unsafe {
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods);
        // To keep statistics it would take a lock at every allocation.
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
    }
}

extern "C" fn allocate(size: c_int) -> *mut c_void {
    // SAFETY: it takes any size.
    unsafe { mi_malloc(size as usize) }
}

unsafe extern "C" fn reallocate(block: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: SQLite passes only blocks that it has from here.
    unsafe { mi_realloc(block, size as usize) }
}

unsafe extern "C" fn size_of_block(block: *mut c_void) -> c_int {
    // SAFETY: SQLite passes only blocks that it has from here.
    let size = unsafe { mi_usable_size(block) };
    size.try_into().unwrap_or(c_int::MAX)
}

extern "C" fn round_up(size: c_int) -> c_int {
    // SAFETY: it takes any size.
    let rounded = unsafe { mi_good_size(size as usize) };
    rounded.try_into().unwrap_or(size)
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}
