//! Switches device features on in a chain that is the program's.

use std::io::{Read, Write};

use ash::vk;

/// Features in the program's own structs that the layer has switched on. Dropping this switches them off again.
///
/// A chain cannot be copied, because it may hold structs of unknown size, and a feature cannot be given twice.
#[derive(Default)]
pub struct Switched(Vec<*mut vk::Bool32>);

impl Switched {
    /// Returns whether the feature is now on, which it cannot be made if the struct is in read-only memory.
    pub unsafe fn on(&mut self, feature: *mut vk::Bool32) -> bool {
        // SAFETY: the caller gives a field of a struct that lives until this is dropped.
        unsafe {
            if *feature == vk::FALSE {
                // The kernel does the writing, so read-only memory is an error and not a crash.
                let _ = std::io::pipe().and_then(|(mut reader, mut writer)| {
                    writer.write_all(&vk::TRUE.to_ne_bytes())?;
                    reader.read_exact(&mut *feature.cast::<[u8; 4]>())
                });
                self.0.extend((feature.read_volatile() != vk::FALSE).then_some(feature));
            }
            feature.read_volatile() != vk::FALSE
        }
    }
}

impl Drop for Switched {
    fn drop(&mut self) {
        // SAFETY: each was written before, and its struct still lives.
        self.0.iter().for_each(|&feature| unsafe { *feature = vk::FALSE });
    }
}

/// Switches features on in the program's struct of this type, or else in `$own`, which joins the chain.
macro_rules! enable {
    ($info:ident, $switched:ident, $own:ident: $module:ident::$kind:ident { $($field:ident),+ }) => {
        match find::<$module::$kind>($info.p_next) {
            Some(theirs) => $($switched.on(&raw mut (*theirs).$field))&&+,
            None => {
                $own = $module::$kind { $($field: vk::TRUE,)+ p_next: $info.p_next.cast_mut(), ..Default::default() };
                $info.p_next = (&raw mut $own).cast_const().cast();
                true
            }
        }
    };
}
pub(crate) use enable;
