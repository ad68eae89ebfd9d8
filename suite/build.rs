//! Records the compiler of the `cpu` back end, for provenance.

use std::env;
use std::process::Command;

fn main() {
    let rustc = env::var("RUSTC").expect("cargo names the compiler");
    let output = Command::new(rustc).arg("--version").output().expect("the compiler runs");
    let version = String::from_utf8_lossy(&output.stdout);
    println!("cargo::rustc-env=RUSTC_VERSION={}", version.split(' ').nth(1).unwrap_or_default());
    println!("cargo::rustc-env=PROFILE={}", env::var("PROFILE").expect("cargo names the profile"));
    println!("cargo::rerun-if-changed=build.rs");
}
