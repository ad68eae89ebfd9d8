//! Ctrl-C and SIGTERM stop a run between writes, and then end the program as the signal would have.

use std::sync::atomic::Ordering;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use suite::Interrupt;

pub fn watch() -> anyhow::Result<Interrupt> {
    let interrupt = Interrupt::default();
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if signal != SIGHUP || !is_ignored(signal) {
            signal_hook::flag::register_usize(signal, interrupt.signal.clone(), signal as usize)?;
        }
    }
    Ok(interrupt)
}

/// As under `nohup`, which a handler of ours must not undo.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// If a signal has arrived, dies of it, so that a calling script stops too.
pub fn pass_on(interrupt: &Interrupt) -> anyhow::Result<()> {
    match interrupt.signal.load(Ordering::Relaxed) {
        0 => Ok(()),
        signal => Ok(signal_hook::low_level::emulate_default_handler(signal as i32)?),
    }
}
