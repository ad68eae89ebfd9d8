//! Clocks, throttling and other users of the card, from NVML. Without NVML nothing is noted.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::{Device, Nvml};
use records::Conditions;

const THROTTLES: [(ThrottleReasons, &str); 5] = [
    (ThrottleReasons::SW_POWER_CAP, "power cap"),
    (ThrottleReasons::HW_SLOWDOWN, "hardware slowdown"),
    (ThrottleReasons::SW_THERMAL_SLOWDOWN, "temperature"),
    (ThrottleReasons::HW_THERMAL_SLOWDOWN, "temperature (hardware)"),
    (ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN, "power brake"),
];

fn nvml() -> Option<&'static Nvml> {
    static NVML: OnceLock<Option<Nvml>> = OnceLock::new();
    NVML.get_or_init(|| Nvml::init().ok()).as_ref()
}

pub fn driver_release() -> Option<String> {
    nvml()?.sys_driver_version().ok()
}

/// Asking takes longer than the shortest cases do, and NVML's readings change more slowly than this.
const READING_LIFETIME: Duration = Duration::from_millis(10);

pub struct Monitor {
    device: Option<Device<'static>>,
    last: Option<(Instant, Conditions)>,
}

impl Monitor {
    pub fn open(uuid: &str) -> Self {
        Self { device: nvml().and_then(|nvml| nvml.device_by_uuid(uuid).ok()), last: None }
    }

    pub fn observe(&mut self, conditions: &mut Conditions) {
        match &self.last {
            Some((taken, last)) if taken.elapsed() < READING_LIFETIME => {
                conditions.clone_from(last)
            }
            _ => {
                self.read(conditions);
                self.last = Some((Instant::now(), conditions.clone()));
            }
        }
    }

    fn read(&self, conditions: &mut Conditions) {
        let Some(device) = &self.device else { return };
        conditions.sm_clock_mhz = device.clock_info(Clock::SM).ok();
        conditions.memory_clock_mhz = device.clock_info(Clock::Memory).ok();
        conditions.temperature_c = device.temperature(TemperatureSensor::Gpu).ok();
        if let Ok(reasons) = device.current_throttle_reasons() {
            conditions.throttling = THROTTLES
                .iter()
                .filter(|(reason, _)| reasons.contains(*reason))
                .map(|(_, name)| (*name).to_owned())
                .collect();
        }
        // Counted, not matched by id: in a container NVML gives the host's process ids.
        conditions.other_processes = device
            .running_compute_processes()
            .map_or(0, |processes| processes.len().saturating_sub(1) as u32);
    }
}
