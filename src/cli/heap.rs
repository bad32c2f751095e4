//! The command's allocator: mimalloc, whose huge pages spare a load most of its page faults, with
//! a clear message in place of an abort when memory runs out.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::LazyLock;

use mimalloc::MiMalloc;
use rustix::process::{Resource, getrlimit};
use signal_hook::consts::SIGABRT;

/// For a program that runs the command to name as its global allocator.
pub struct Heap;

/// Under `ulimit`, address space is scarce, and both allocators would reserve much of it for
/// nothing. So then the system's serves, from one arena. Deciding this allocates nothing.
#[inline(always)]
fn is_roomy() -> bool {
    static ROOMY: LazyLock<bool> = LazyLock::new(|| {
        let roomy =
            [Resource::As, Resource::Data].iter().all(|&it| getrlimit(it).current.is_none());
        #[cfg(target_env = "gnu")]
        if !roomy {
            // SAFETY: this only sets a parameter, at the first allocation, before any thread starts.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        }
        roomy
    });
    *ROOMY
}

/// Under `ulimit`, RocksDB aborts when it cannot get memory or a thread's stack.
pub fn take_aborts_for_lack_of_memory() {
    if !is_roomy() {
        // SAFETY: the action allocates nothing, and ends the process.
        _ = unsafe {
            signal_hook::low_level::register(SIGABRT, || crate::cli::stop::out_of_memory())
        };
    }
}

#[inline(always)]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        crate::cli::stop::out_of_memory();
    }
    block
}

// SAFETY: each call goes unchanged to one allocator, the same for the life of the process, under
// the contract that the caller has kept.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { if is_roomy() { MiMalloc.alloc(layout) } else { System.alloc(layout) } })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe {
            if is_roomy() { MiMalloc.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) }
        })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe {
            if is_roomy() {
                MiMalloc.realloc(block, layout, size)
            } else {
                System.realloc(block, layout, size)
            }
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe {
            if is_roomy() { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) }
        }
    }
}
