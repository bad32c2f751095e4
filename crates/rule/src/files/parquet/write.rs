//! Writing a dump as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use ::parquet::basic::Compression;
use ::parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use ::parquet::errors::{ParquetError, Result};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;
use ::parquet::schema::types::Type;

use crate::files::source::Source;

const ROW_GROUP_BYTES: usize = 32 << 20;

/// Takes the lines of a TSV dump, in whose fields no tab or line break can stand.
pub struct FromTsv<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    has_scores: bool,
    lines: Vec<u8>,
}

fn schema(has_scores: bool) -> Result<Type> {
    let figure = if has_scores { "double score" } else { "int64 count" };
    parse_message_type(&format!(
        "message rule {{ required binary antecedent (STRING); required binary consequent (STRING); required {figure}; }}"
    ))
}

/// Whether a file has the very schema that is written here. Other tools name theirs otherwise.
pub fn is_dump(mut source: Source, has_scores: bool) -> bool {
    let Ok(file) = source.spool("", &std::env::temp_dir()) else { return false };
    let is_same = super::guarded(|| {
        let reader = SerializedFileReader::new(file)?;
        Ok(*reader.metadata().file_metadata().schema() == schema(has_scores)?)
    });
    is_same.unwrap_or(false)
}

/// Keeps the kind of an I/O error, so that a closed pipe is known for one.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    }
}

fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    values: impl Iterator<Item = T::T>,
) -> Result<()> {
    group.next_column()?.map_or(Ok(()), |mut column| {
        column.typed::<T>().write_batch(&values.collect::<Vec<_>>(), None, None)?;
        column.close()
    })
}

impl<W: Write + Send> FromTsv<W> {
    pub fn new(out: W, has_scores: bool) -> io::Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer = schema(has_scores).and_then(|schema| {
            SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
        });
        Ok(FromTsv { writer: writer.map_err(to_io)?, has_scores, lines: Vec::new() })
    }

    fn write_row_group(&mut self) -> Result<()> {
        let lines = ByteArray::from(std::mem::take(&mut self.lines));
        let ends: Vec<_> = memchr::memchr2_iter(b'\t', b'\n', lines.data()).collect();
        let field = |at: usize| {
            let start = at.checked_sub(1).map_or(0, |before| ends[before] + 1);
            lines.slice(start, ends[at] - start)
        };
        let column = |first: usize| (first..ends.len()).step_by(3).map(field);
        let mut group = self.writer.next_row_group()?;
        write_column::<ByteArrayType, W>(&mut group, column(0))?;
        write_column::<ByteArrayType, W>(&mut group, column(1))?;
        fn number<N: std::str::FromStr + Default>(field: ByteArray) -> N {
            field.as_utf8().ok().and_then(|text| text.parse().ok()).unwrap_or_default()
        }
        match self.has_scores {
            true => write_column::<DoubleType, W>(&mut group, column(2).map(number)),
            false => write_column::<Int64Type, W>(&mut group, column(2).map(number)),
        }?;
        group.close().map(drop)
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.lines.is_empty() {
            self.write_row_group().map_err(to_io)?;
        }
        self.writer.into_inner().map_err(to_io)?.flush()
    }
}

impl<W: Write + Send> Write for FromTsv<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lines.extend_from_slice(bytes);
        if self.lines.len() >= ROW_GROUP_BYTES && self.lines.ends_with(b"\n") {
            self.write_row_group().map_err(to_io)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
