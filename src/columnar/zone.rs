//! Time zones. A `TIMESTAMP` is an instant. The session's zone says which date and time of day it stands for.
//!
//! Any cast may need that zone, so, like Spark's `SQLConf.get`, it is looked up and not passed along. The lab enters it
//! for the length of one statement, and outside a statement it is UTC.

use std::{cell::RefCell, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, TimestampMicrosecondArray, timezone::Tz},
    datatypes::{DataType, TimestampMicrosecondType},
    error::ArrowError,
};
use chrono::{DateTime, NaiveDateTime, Offset, TimeZone};

use crate::{time::Millis, words};

pub(crate) const SETTING: &str = "spark.sql.session.timeZone";

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
const MAX_OFFSET_MINUTES: u32 = 18 * 60;

/// Java's three-letter names, which the time zone database lacks.
const SHORT_NAMES: &str = "ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires \
    ART=Africa/Cairo AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns \
    CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris IET=America/Indiana/Indianapolis \
    IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi \
    PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh";

thread_local! {
    static SESSION: RefCell<Zone> = const { RefCell::new(Zone::UTC) };
}

/// Its methods take and give microseconds: an instant, or a `local` time, which is what the zone's clocks show.
#[derive(Clone, Debug, Default)]
pub(crate) struct Zone(Option<(Arc<str>, Tz)>);

/// When this is dropped, the session's zone is what it was before.
#[must_use]
pub(crate) struct Entered(Zone);

impl Drop for Entered {
    fn drop(&mut self) {
        SESSION.set(std::mem::take(&mut self.0));
    }
}

impl Zone {
    pub const UTC: Self = Self(None);

    /// Reads `Z`, `UTC+1`, `-05:00`, `PST` or `Europe/Oslo`.
    pub fn named(name: &str) -> Option<Self> {
        if name == "UTC" {
            return Some(Self::UTC);
        }
        let offset = ["UTC", "GMT", "UT"].iter().find_map(|base| name.strip_prefix(base)).unwrap_or(name);
        let rules = match offset.split_at_checked(1) {
            None if offset.is_empty() && !name.is_empty() => "+00:00".parse(),
            _ if name == "Z" => "+00:00".parse(),
            Some((sign @ ("+" | "-"), digits)) => {
                let minutes = offset_minutes(digits)?;
                format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60).parse()
            }
            _ => {
                let place = SHORT_NAMES.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
                place.unwrap_or(name).parse()
            }
        };
        Some(Self(Some((name.into(), rules.ok()?))))
    }

    pub fn session() -> Self {
        SESSION.with_borrow(Self::clone)
    }

    pub fn enter(self) -> Entered {
        Entered(SESSION.replace(self))
    }

    /// As it was typed.
    pub fn name(&self) -> &str {
        self.0.as_ref().map_or("UTC", |(name, _)| name)
    }

    /// As an Arrow type spells it. UTC needs no spelling.
    pub fn arrow_name(&self) -> Option<String> {
        self.0.as_ref().map(|(_, rules)| rules.to_string())
    }

    /// How far its clocks are ahead of UTC at an instant.
    pub fn offset(&self, instant: i64) -> i64 {
        let offset = || Some(self.0.as_ref()?.1.offset_from_utc_datetime(&time(instant)?).fix());
        offset().map_or(0, |offset| i64::from(offset.local_minus_utc()) * SECOND)
    }

    pub fn local(&self, instant: i64) -> i64 {
        instant.saturating_add(self.offset(instant))
    }

    /// Around a change of the clocks, the earlier offset holds.
    pub fn instant(&self, local: i64) -> i64 {
        let Some((_, rules)) = &self.0 else { return local };
        let offset = match time(local).and_then(|local| rules.offset_from_local_datetime(&local).earliest()) {
            Some(offset) => i64::from(offset.fix().local_minus_utc()) * SECOND,
            None => self.offset(local.saturating_sub(DAY)),
        };
        local.saturating_sub(offset)
    }

    /// The same, except that a time which the clocks show twice keeps the offset of the instant `start`.
    pub fn instant_near(&self, local: i64, start: i64) -> i64 {
        let kept = local.saturating_sub(self.offset(start));
        if self.local(kept) == local { kept } else { self.instant(local) }
    }

    /// An instant as SQL reads it back in this zone.
    pub fn timestamp(&self, instant: Millis) -> String {
        words::timestamp(instant.saturating_add(self.offset(instant.saturating_mul(1000)) / 1000))
    }
}

/// Arrow's cast, except that a text which names no zone is a time in the session's.
pub(crate) fn cast(texts: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    arrow::compute::cast(texts, to).map(|values| in_session_zone(texts, values))
}

/// Takes `values` as Arrow read them from `texts`, and moves each time that names no zone from UTC to the session's.
pub(crate) fn in_session_zone(texts: &dyn Array, values: ArrayRef) -> ArrayRef {
    let (zone, times) = (Zone::session(), values.as_primitive_opt::<TimestampMicrosecondType>());
    let (DataType::Timestamp(_, Some(_)), Some(texts), Some(times)) =
        (values.data_type(), texts.as_string_opt::<i32>(), times)
    else {
        return values;
    };
    let moved = times.iter().zip(texts).map(|(time, text)| {
        let is_local =
            text?.bytes().skip("2026-01-05T".len()).all(|byte| byte.is_ascii_digit() || b":. ".contains(&byte));
        Some(if is_local { zone.instant(time?) } else { time? })
    });
    Arc::new(moved.collect::<TimestampMicrosecondArray>().with_data_type(values.data_type().clone()))
}

fn time(micros: i64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc())
}

/// Reads `5`, `05:30` or `0530`.
fn offset_minutes(text: &str) -> Option<u32> {
    let joined = || text.split_at_checked(2).filter(|_| text.len() == 4);
    let (hours, minutes) = text.split_once(':').or_else(joined).unwrap_or((text, "0"));
    let number = |digits: &str| {
        digits.parse::<u32>().ok().filter(|_| digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    Some(number(hours)? * 60 + number(minutes).filter(|minutes| *minutes < 60)?)
        .filter(|all| *all <= MAX_OFFSET_MINUTES)
}
