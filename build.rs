//! Puts the functions that the node agent and an idle `run` call side by side in a release build.
//!
//! Linux maps at least 64 KiB of a program around each page that is touched, so scattered calls make most of it
//! resident. A name in `resident.ld` that no longer exists does no harm.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=resident.ld");
    // Not every linker reads such a script, and GNU ld takes many minutes over it.
    if var("PROFILE").is_ok_and(|it| it == "release") && links_with_lld() == Some(true) {
        println!("cargo::rustc-link-arg-bins=-T{}/resident.ld", env!("CARGO_MANIFEST_DIR"));
    }
}

/// It is the default on this target, in the toolchains that ship it.
fn links_with_lld() -> Option<bool> {
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_default = var("RUSTC_LINKER").is_err() && !flags.contains("-ld") && !flags.contains("linker");
    let libraries = Command::new(var("RUSTC").ok()?).args(["--print", "target-libdir"]).output().ok()?.stdout;
    let is_shipped = Path::new(str::from_utf8(&libraries).ok()?.trim()).with_file_name("bin/gcc-ld").exists();
    Some(is_default && is_shipped && var("TARGET").ok()? == "x86_64-unknown-linux-gnu")
}
