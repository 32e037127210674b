//! Rebuilds a release binary when the content that it carries changes.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed=assets");
        println!("cargo::rerun-if-changed=maps");
    }
}
