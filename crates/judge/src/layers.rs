//! The parts that a transformer is made of.

use entaildb_rule::{Error, Result};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};
use rten_vecmath::{Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::weights::Weights;

/// A row for each token.
pub type Rows = NdTensor<f32, 2>;

thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());

fn multiply(left: Matrix<'_>, right: GemmInputB<'_, f32>, bias: Option<&[f32]>) -> Result<Rows> {
    let mut product = vec![0.0; left.size(0) * right.cols()];
    let options = GemmOptions { bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GEMM.with(|gemm| gemm.gemm(&mut product, GemmInputA::Unpacked(left), right, options))
        .map_err(|error| Error::Invalid(format!("the judge's layers do not fit: {error}")))?;
    Ok(Rows::from_data([left.size(0), right.cols()], product))
}

pub fn product(left: Matrix<'_>, right: Matrix<'_>) -> Result<Rows> {
    multiply(left, GemmInputB::Unpacked(right), None)
}

/// All the numbers of a matrix, row by row.
pub fn numbers(rows: &mut Rows) -> &mut [f32] {
    rows.data_mut().unwrap_or_default()
}

pub fn each_row(rows: &mut Rows) -> impl Iterator<Item = &mut [f32]> {
    let width = rows.size(1);
    numbers(rows).chunks_exact_mut(width)
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

pub fn activated(mut rows: Rows, function: impl SimdUnaryOp<f32>) -> Rows {
    function.map_mut(numbers(&mut rows));
    rows
}

pub fn softmax(row: &mut [f32]) {
    Softmax::new_mut(row).dispatch();
}

pub struct Linear {
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn read(weights: &Weights, name: &str, [inputs, outputs]: [usize; 2]) -> Result<Linear> {
        let weight = weights.matrix(&format!("{name}.weight"), [outputs, inputs])?;
        Ok(Linear {
            weight: GEMM.with(|gemm| gemm.prepack_b(weight.transposed())),
            bias: weights.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    pub fn of(&self, rows: &Rows) -> Result<Rows> {
        multiply(rows.view(), GemmInputB::Packed(&self.weight), Some(&self.bias))
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn read(weights: &Weights, owner: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        let vector = |name| weights.vector(&format!("{owner}.LayerNorm.{name}"), width);
        Ok(LayerNorm { scale: vector("weight")?, bias: vector("bias")?, epsilon })
    }

    pub fn of(&self, mut rows: Rows) -> Rows {
        for row in each_row(&mut rows) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        rows
    }

    /// Of a block's output and its input together.
    pub fn of_sum(&self, mut output: Rows, mut input: Rows) -> Rows {
        add(numbers(&mut output), numbers(&mut input));
        self.of(output)
    }
}
