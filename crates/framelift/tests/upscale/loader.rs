//! Model files that are wrong in every way, with no GPU.

use std::collections::{BTreeMap, HashMap};

use framelift::neural::{MAX_MODEL_BYTES, Weights};
use framelift::upscale::UpscaleModel;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

const LITE: &[u8] = include_bytes!("../../../framelift-core/src/upscale/learned/lite.safetensors");

/// A model file, taken apart.
pub struct File {
    about: HashMap<String, String>,
    pub tensors: BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>,
}

impl File {
    pub fn lite() -> Self {
        let whole = SafeTensors::deserialize(LITE).unwrap();
        let tensors = whole.iter().map(|(name, it)| (name.into(), (it.dtype(), it.shape().into(), it.data().into())));
        Self {
            about: SafeTensors::read_metadata(LITE).unwrap().1.metadata().clone().unwrap(),
            tensors: tensors.collect(),
        }
    }

    pub fn data(&mut self, name: &str) -> &mut Vec<u8> {
        &mut self.tensors.get_mut(name).unwrap().2
    }

    fn say(&mut self, key: &str, value: &str) {
        self.about.insert(key.into(), value.into());
    }

    /// States the checksum that it now has.
    pub fn seal(&mut self) {
        let all = Vec::from_iter(self.tensors.values().flat_map(|(.., data)| data).copied());
        self.say("crc32", &format!("{:08x}", crc32fast::hash(&all)));
    }

    pub fn load(&self) -> framelift::Result<Weights> {
        let views = self
            .tensors
            .iter()
            .map(|(name, (dtype, shape, data))| (name, TensorView::new(*dtype, shape.clone(), data).unwrap()));
        Weights::load(&safetensors::serialize(views, Some(self.about.clone())).unwrap())
    }
}

#[test]
fn every_built_in_model_is_what_its_name_says() {
    for model in [UpscaleModel::Lite, UpscaleModel::Neural, UpscaleModel::Attention] {
        assert_eq!(model.built_in_weights().unwrap().architecture(), model.to_string());
    }
    assert_eq!(File::lite().load().ok(), UpscaleModel::Lite.built_in_weights());
}

#[test]
fn each_fault_is_refused_with_its_cause() {
    type Fault = fn(&mut File);
    let faults: [(Fault, &str); 11] = [
        (|file| file.say("framelift", "2"), "of format version \"2\"; give version 1"),
        (|file| file.about.clear(), "a file with no `framelift` in its metadata"),
        (|file| file.say("effect", "denoise"), "for the effect \"denoise\" and the architecture \"lite\"; give one of"),
        (|file| file.say("architecture", "huge"), "for the effect \"upscale\" and the architecture \"huge\""),
        (
            |file| file.say("architecture", "neural"),
            "a file with no context.0.weight; give it as I8 of shape [32, 432]",
        ),
        (
            |file| file.tensors.get_mut("head.0.weight").unwrap().1.reverse(),
            "a file whose head.0.weight is I8 of shape [64, 48]",
        ),
        (|file| file.tensors.get_mut("head.0.weight").unwrap().0 = Dtype::U8, "a file whose head.0.weight is U8"),
        (|file| drop(file.tensors.insert("spare".into(), (Dtype::U8, vec![1], vec![0]))), "7 tensors; give 6"),
        (|file| file.data("head.1.weight")[9] ^= 1, "damaged: its checksum is"),
        (
            |file| file.data("head.2.bias")[4..8].copy_from_slice(&f32::NAN.to_le_bytes()),
            "a file whose head.2.bias holds NaN",
        ),
        (
            |file| file.data("head.2.bias")[..4].copy_from_slice(&f32::INFINITY.to_le_bytes()),
            "a file whose head.2.bias holds inf",
        ),
    ];
    for (fault, cause) in faults {
        let mut file = File::lite();
        fault(&mut file);
        let message = file.load().unwrap_err().to_string();
        assert!(message.starts_with(&format!("weights is {cause}")), "{message}");
    }
    assert!(
        Weights::load(&vec![0; MAX_MODEL_BYTES + 1]).unwrap_err().to_string().starts_with("weights is over 16 MiB")
    );
    assert!((0..LITE.len()).step_by(7).all(|length| Weights::load(&LITE[..length]).is_err()));
}

/// Overwrites, drops and repeats bytes, mostly of the header, where a change does more than break the checksum.
fn fuzz(cases: u32) {
    let header = 8 + SafeTensors::read_metadata(LITE).unwrap().0;
    let place = prop_oneof![4 => 0..header, 1 => 0..LITE.len() - 8];
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"0123456789,:\"[]{}-e. ".to_vec())];
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let sound = UpscaleModel::Lite.built_in_weights();
    proptest!(config, |(edits in prop::collection::vec((place, byte, 0..8u8), 1..4))| {
        let mut file = LITE.to_vec();
        for (at, byte, how) in edits {
            match how {
                0 => file.insert(at, byte),
                1 => drop(file.remove(at)),
                _ => file[at] = byte,
            }
        }
        let loaded = Weights::load(&file).ok();
        prop_assert!(loaded.is_none() || loaded == sound);
    });
}

#[test]
fn a_mangled_file_is_refused_or_is_the_same_model() {
    fuzz(5_000);
}

#[test]
#[ignore = "slow"]
fn a_million_mangled_files_are_too() {
    fuzz(1_000_000);
}
