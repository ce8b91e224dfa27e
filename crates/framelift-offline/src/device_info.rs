use framelift_core::{Capabilities, Error, Result};

/// A device's name and abilities.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The API and its version.
    pub api: String,
    /// `discrete`, `integrated`, `cpu` or `other`.
    pub kind: &'static str,
    /// What effects use on it.
    pub capabilities: Capabilities,
}

impl DeviceInfo {
    /// Lower for a more capable kind of device.
    pub(crate) fn rank(&self) -> Option<usize> {
        ["discrete", "integrated", "other", "cpu"].iter().position(|&kind| kind == self.kind)
    }

    /// The place among `devices` of the one that [`GpuOptions::device`](crate::GpuOptions::device) asks for.
    pub(crate) fn choose<'a>(devices: impl Iterator<Item = &'a Self>, wanted: Option<&str>) -> Result<usize> {
        let names: Vec<_> = devices.map(|device| device.name.as_str()).collect();
        if names.is_empty() {
            return Err(Error::Unsupported(
                "no device has Vulkan 1.2; install a GPU driver, or Mesa's lavapipe".into(),
            ));
        }
        let Some(wanted) = wanted else { return Ok(0) };
        let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let found = wanted.parse().ok().filter(|&index| index < names.len()).or_else(by_name);
        found.ok_or_else(|| Error::invalid("device", wanted, format!("give a place in {names:?}, or part of a name")))
    }
}
