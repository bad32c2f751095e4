//! Numbers, amounts, dates and times, which are compared by what they are and not by their spelling.

use std::cmp::Ordering;

/// What "about" may be off by, as a share of its number.
const ROUGHNESS: f64 = 0.2;

/// What a value's words say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Amount(Amount),
    Date(Date),
    /// Minutes since midnight; or with no "am" or "pm", as they are written.
    Time {
        minutes: u16,
        has_meridiem: bool,
    },
}

/// A number, of a unit or of nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    /// In the base unit.
    pub number: f64,
    pub bound: Bound,
    /// Stands for the base unit; 0 for none.
    pub unit: u64,
}

/// How an amount stands to its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Exactly,
    About,
    Nearly,
    MoreThan,
    AtLeast,
    LessThan,
    AtMost,
    /// At most, and perhaps as much.
    UpTo,
    /// From its number to this one.
    To(f64),
}

/// As much of a date as is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Date {
    pub year: Option<u16>,
    pub month: Option<u16>,
    pub day: Option<u16>,
    pub weekday: Option<u16>,
}

impl Amount {
    pub fn exactly(number: f64) -> Amount {
        Amount { number, bound: Bound::Exactly, unit: 0 }
    }

    /// The least that it may be.
    pub fn low(self) -> f64 {
        match self.bound {
            Bound::Exactly | Bound::AtLeast | Bound::To(_) => self.number,
            Bound::About | Bound::Nearly => self.number - self.number.abs() * ROUGHNESS,
            Bound::MoreThan => self.number.next_up(),
            Bound::LessThan | Bound::AtMost | Bound::UpTo => f64::NEG_INFINITY,
        }
    }

    /// The most that it may be.
    pub fn high(self) -> f64 {
        match self.bound {
            Bound::Exactly | Bound::AtMost | Bound::UpTo => self.number,
            Bound::To(end) => end,
            Bound::About => self.number + self.number.abs() * ROUGHNESS,
            Bound::LessThan | Bound::Nearly => self.number.next_down(),
            Bound::MoreThan | Bound::AtLeast => f64::INFINITY,
        }
    }

    pub fn entails(self, other: Amount) -> bool {
        self.unit == other.unit
            && match other.bound {
                Bound::About => {
                    self.number == other.number
                        && matches!(self.bound, Bound::Exactly | Bound::About | Bound::Nearly)
                }
                Bound::Nearly | Bound::UpTo => self == other,
                // A range may be a span, and who ruled for one did not rule for a longer one.
                Bound::To(_) if self.bound != Bound::Exactly => self == other,
                _ => other.low() <= self.low() && self.high() <= other.high(),
            }
    }
}

impl Date {
    fn fields(self) -> [Option<u16>; 4] {
        [self.year, self.month, self.day, self.weekday]
    }
}

impl Value {
    /// Whether the other says no more than this.
    pub fn entails(self, other: Value) -> bool {
        match (self, other) {
            (Value::Amount(own), Value::Amount(other)) => own.entails(other),
            (Value::Date(own), Value::Date(other)) => own
                .fields()
                .into_iter()
                .zip(other.fields())
                .all(|(own, other)| other.is_none() || own == other),
            _ => self == other,
        }
    }

    /// Whether all that this may be is below, or above, all that the other may be. Months and days
    /// have an order only within a year that is given.
    pub fn order(self, other: Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Amount(own), Value::Amount(other)) if own.unit == other.unit => {
                let below = (own.high() < other.low()).then_some(Ordering::Less);
                below.or((own.low() > other.high()).then_some(Ordering::Greater))
            }
            (Value::Date(own), Value::Date(other)) => {
                let given = own
                    .fields()
                    .into_iter()
                    .zip(other.fields())
                    .take(3)
                    .map_while(|(own, other)| Some(own?.cmp(&other?)));
                given.into_iter().find(|order| order.is_ne())
            }
            (
                Value::Time { minutes, has_meridiem: true },
                Value::Time { minutes: other, has_meridiem: true },
            ) => Some(minutes.cmp(&other)).filter(|order| order.is_ne()),
            _ => None,
        }
    }

    /// Whether one thing cannot have both.
    pub fn excludes(self, other: Value) -> bool {
        match (self, other) {
            (Value::Date(own), Value::Date(other)) => own
                .fields()
                .into_iter()
                .zip(other.fields())
                .any(|(own, other)| own.zip(other).is_some_and(|(own, other)| own != other)),
            _ => self.order(other).is_some(),
        }
    }
}
