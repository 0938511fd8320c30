//! Links the program so that a running process maps less of it.

use std::env;
use std::process::Command;

/// The first glibc that can load packed relocations.
const GLIBC_WITH_PACKING: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_for_this_system = env::var("HOST") == env::var("TARGET");
    if is_for_this_system && glibc_version().is_some_and(|it| it >= GLIBC_WITH_PACKING) {
        // Unpacked, they are megabytes that every start reads whole.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let mut numbers = str::from_utf8(&printed).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
