//! Reading the antecedents, consequents and counts of a Parquet file, some rows at a time.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ::parquet::basic::{ConvertedType, LogicalType, Type};
use ::parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use ::parquet::data_type::{ByteArray, DataType};
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::schema::types::ColumnDescPtr;

use crate::CountColumn;
use crate::formats::count::Grouping;
use crate::formats::figure::Figure;
use crate::formats::layout::position;
use crate::formats::lines::Flaw;
use crate::rule::draft::Drafts;

const ROWS_A_BATCH: usize = 8192;

/// One value of a column.
enum Cell {
    Null,
    Text(ByteArray),
    /// Digits, and how many of them follow the decimal mark.
    Decimal(i128, i32),
    Float(f64),
}

impl Cell {
    fn text(&self) -> Result<std::borrow::Cow<'_, str>, &'static str> {
        Ok(match self {
            Cell::Null => "".into(),
            Cell::Text(bytes) => {
                simdutf8::basic::from_utf8(bytes.data()).or(Err("bytes that are not UTF-8"))?.into()
            }
            Cell::Decimal(digits, 0) => digits.to_string().into(),
            Cell::Decimal(digits, scale) => format!("{digits}e-{scale}").into(),
            Cell::Float(number) => number.to_string().into(),
        })
    }
}

/// Rows that follow each other, by column.
pub struct Rows {
    /// Counting from 1.
    pub first: u64,
    columns: Vec<Vec<Cell>>,
    figure: Figure,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Drafts a row's rule, and gives its count. A flaw's column is the rule file's, 1 to 3.
    pub fn read(&self, row: usize, drafts: &mut Drafts) -> Result<u64, Flaw> {
        let flaw = |at: usize, cause: String| Flaw { column: at + 1, cause };
        let text = |at: usize| self.columns[at][row].text().map_err(|cause| flaw(at, cause.into()));
        let count = match self.columns.get(2).map(|cells| &cells[row]) {
            None => Ok(1),
            Some(&Cell::Decimal(count @ 0..1_000_000_000, 0)) if self.figure == Figure::Count => {
                Ok(count as u64)
            }
            Some(Cell::Text(_)) => self.figure.parse(&text(2)?, Grouping::Possible),
            Some(_) => self.figure.parse(&text(2)?, Grouping::Impossible),
        };
        let count = count.map_err(|cause| flaw(2, cause))?;
        let parsed = drafts.parse([&text(0)?, &text(1)?], &[]);
        parsed.map(|()| count).map_err(|(side, error)| {
            flaw(side as usize, format!("at character {}: {}", error.column, error.problem))
        })
    }

    /// A row as a line of TSV, for the file of rejects.
    pub fn line(&self, row: usize) -> String {
        let cell = |at: usize| {
            self.columns
                .get(at)
                .map_or("1".into(), |it| it[row].text().unwrap_or_default().replace('\t', " "))
        };
        [0, 1, 2].map(cell).join("\t")
    }
}

pub struct ParquetFile {
    reader: SerializedFileReader<File>,
    /// The positions of the columns that are read.
    wanted: Vec<usize>,
    figure: Figure,
    next_group: usize,
    open: Vec<(ColumnReader, ColumnDescPtr)>,
    rows_read: u64,
}

/// The crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    let read = catch_unwind(AssertUnwindSafe(read))
        .unwrap_or(Err(ParquetError::General("it is damaged".into())));
    read.map_err(|error| format!("it cannot be read as Parquet ({error})"))
}

impl ParquetFile {
    pub fn new(file: File, count: &CountColumn, figure: Figure) -> Result<ParquetFile, String> {
        let reader = guarded(|| SerializedFileReader::new(file))?;
        let columns = reader.metadata().file_metadata().schema_descr().columns();
        // pandas stores an index that is not a plain range as a column of this name.
        let own: Vec<_> = (0..columns.len())
            .filter(|&at| !columns[at].name().starts_with("__index_level_"))
            .collect();
        let names: Vec<_> =
            own.iter().map(|&at| columns[at].path().string().trim().to_lowercase()).collect();
        let side = |name| {
            position(&names, name)?
                .ok_or_else(|| format!("it has no `{name}` column, only `{}`", names.join("`, `")))
        };
        let wanted = [side("antecedent")?, side("consequent")?]
            .into_iter()
            .chain(count.among(&names, figure)?);
        let wanted: Vec<_> = wanted.map(|at| own[at]).collect();
        for (place, column) in wanted.iter().map(|&at| &columns[at]).enumerate() {
            let is_text = column.physical_type() == Type::BYTE_ARRAY;
            let is_time = matches!(
                column.logical_type_ref(),
                Some(LogicalType::Date | LogicalType::Time { .. } | LogicalType::Timestamp { .. })
            );
            let is_number = !is_time
                && !matches!(column.physical_type(), Type::BOOLEAN | Type::INT96)
                && (column.physical_type() != Type::FIXED_LEN_BYTE_ARRAY
                    || column.converted_type() == ConvertedType::DECIMAL);
            if column.max_rep_level() > 0 || !(is_text || (place == 2 && is_number)) {
                return Err(format!(
                    "its column `{}` must hold {}",
                    column.name(),
                    if place == 2 { "numbers" } else { "strings" }
                ));
            }
        }
        Ok(ParquetFile { reader, wanted, figure, next_group: 0, open: Vec::new(), rows_read: 0 })
    }

    pub fn next(&mut self) -> Result<Option<Rows>, String> {
        guarded(|| {
            loop {
                let columns =
                    self.open.iter_mut().map(|(reader, column)| read_cells(reader, column));
                let columns = columns.collect::<Result<Vec<_>, _>>()?;
                if columns.iter().any(|cells| cells.len() != columns[0].len()) {
                    return Err(ParquetError::General("its columns differ in length".into()));
                }
                if columns.first().is_some_and(|cells| !cells.is_empty()) {
                    let rows = Rows { first: self.rows_read + 1, columns, figure: self.figure };
                    self.rows_read += rows.len() as u64;
                    return Ok(Some(rows));
                }
                if self.next_group == self.reader.num_row_groups() {
                    let is_whole =
                        self.rows_read as i64 == self.reader.metadata().file_metadata().num_rows();
                    return if is_whole {
                        Ok(None)
                    } else {
                        Err(ParquetError::General("some rows are missing".into()))
                    };
                }
                let group = self.reader.get_row_group(self.next_group)?;
                let open = |&at: &usize| {
                    Ok((
                        group.get_column_reader(at)?,
                        group.metadata().column(at).column_descr_ptr(),
                    ))
                };
                self.open = self.wanted.iter().map(open).collect::<Result<_, ParquetError>>()?;
                self.next_group += 1;
            }
        })
    }
}

fn read_cells(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
) -> Result<Vec<Cell>, ParquetError> {
    use ConvertedType::{DECIMAL, UINT_32, UINT_64};
    let (kind, scale) = (column.converted_type(), column.type_scale().max(0));
    let of_bytes = |bytes: ByteArray| match bytes.data() {
        [first, rest @ ..] if kind == DECIMAL => Cell::Decimal(
            rest.iter().fold(i128::from(*first as i8), |it, &byte| {
                it.saturating_mul(256).saturating_add(byte.into())
            }),
            scale,
        ),
        _ => Cell::Text(bytes),
    };
    let present = column.max_def_level();
    match reader {
        ColumnReader::ByteArrayColumnReader(it) => read_values(it, present, of_bytes),
        ColumnReader::FixedLenByteArrayColumnReader(it) => {
            read_values(it, present, |it| of_bytes(it.into()))
        }
        ColumnReader::Int32ColumnReader(it) if kind == UINT_32 => {
            read_values(it, present, |it| Cell::Decimal((it as u32).into(), 0))
        }
        ColumnReader::Int64ColumnReader(it) if kind == UINT_64 => {
            read_values(it, present, |it| Cell::Decimal((it as u64).into(), 0))
        }
        ColumnReader::Int32ColumnReader(it) => {
            read_values(it, present, |it| Cell::Decimal(it.into(), scale))
        }
        ColumnReader::Int64ColumnReader(it) => {
            read_values(it, present, |it| Cell::Decimal(it.into(), scale))
        }
        ColumnReader::FloatColumnReader(it) => {
            read_values(it, present, |it| Cell::Float(it.into()))
        }
        ColumnReader::DoubleColumnReader(it) => read_values(it, present, Cell::Float),
        _ => Err(ParquetError::General("a column has a type that cannot hold a rule".into())),
    }
}

/// `present` is the definition level of a value that is not null.
fn read_values<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    present: i16,
    cell: impl Fn(T::T) -> Cell,
) -> Result<Vec<Cell>, ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::with_capacity(ROWS_A_BATCH));
    let (rows, ..) = reader.read_records(ROWS_A_BATCH, Some(&mut levels), None, &mut values)?;
    let mut values = values.into_iter().map(cell);
    let is_present = |row: usize| levels.get(row).is_none_or(|&level| level == present);
    Ok((0..rows)
        .map(|row| is_present(row).then(|| values.next()).flatten().unwrap_or(Cell::Null))
        .collect())
}
