//! The tensors of a `model.safetensors`, read as they are needed.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result};
use half::{bf16, f16};
use memmap2::Mmap;
use rten_tensor::NdTensor;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use crate::layers::Rows;

/// The file starts with the length of its header, in so many bytes.
const LENGTH_BYTES: usize = size_of::<u64>();

pub struct Weights {
    path: PathBuf,
    file: Mmap,
    data_start: usize,
    tensors: Metadata,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Weights> {
        let file = File::open(path).doing("read", path)?;
        #[allow(
            unsafe_code,
            reason = "most of a model is its words' vectors, of which few are read"
        )]
        // SAFETY: The map is only read, and a download replaces a file by renaming, never in place.
        let file = unsafe { Mmap::map(&file) }.doing("read", path)?;
        let (header, tensors) = SafeTensors::read_metadata(&file).map_err(|error| {
            Error::bad_file(path.display(), format!("it is not a whole safetensors file: {error}"))
        })?;
        Ok(Weights { path: path.to_owned(), file, data_start: LENGTH_BYTES + header, tensors })
    }

    /// Some of the numbers of a tensor, which must have this shape.
    pub fn part(&self, name: &str, shape: &[usize], part: Range<usize>) -> Result<Vec<f32>> {
        let fault = |what: &str| Error::bad_file(self.path.display(), format!("`{name}` {what}"));
        let tensor = self.tensors.info(name).ok_or_else(|| fault("is missing"))?;
        let (size, (start, end)) = (tensor.dtype.bitsize() / 8, tensor.data_offsets);
        let bytes =
            self.file[self.data_start..][start..end].get(part.start * size..part.end * size);
        let bytes = bytes.filter(|_| tensor.shape == shape);
        let bytes = bytes.ok_or_else(|| fault("does not fit the model's other files"))?;
        let halves = || bytes.as_chunks().0.iter().copied();
        match tensor.dtype {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
            Dtype::F16 => Ok(halves().map(|half| f16::from_le_bytes(half).to_f32()).collect()),
            Dtype::BF16 => Ok(halves().map(|half| bf16::from_le_bytes(half).to_f32()).collect()),
            _ => Err(fault("is not of 16-bit or 32-bit floats")),
        }
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.part(name, &[length], 0..length)
    }

    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Rows> {
        let numbers = self.part(name, &shape, 0..shape[0].saturating_mul(shape[1]))?;
        Ok(NdTensor::from_data(shape, numbers))
    }
}
