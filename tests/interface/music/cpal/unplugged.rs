//! Stands in for kira's backend, which the game knows by this folder's name.

pub fn fail_to_reopen() {
    panic!("DeviceNotAvailable");
}
