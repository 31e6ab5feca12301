//! Random histories, checked after every step against a model that knows only each version's rows.

use std::collections::{BTreeMap, BTreeSet};

use deltalab::{
    lab::Lab,
    rules::Rulebook,
    view::{Panel, PanelRequest, Window},
    words::{HOUR, Millis},
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::support::{attempt, query, run};

const ROOT: &str = "/warehouse/t";
const EVERYTHING: Window = Window { skip: 0, take: usize::MAX };

/// Each id's value. An id's partition is `id % 3`.
type Rows = BTreeMap<i64, i64>;

#[derive(Clone, Debug)]
enum Step {
    Append(u8),
    Overwrite(u8),
    Update {
        remainder: i64,
    },
    Delete {
        remainder: i64,
    },
    DeletePartition(i64),
    Upsert {
        back: i64,
    },
    Restore {
        back: u64,
    },
    Advance {
        hours: i64,
    },
    SetRetention {
        hours: i64,
    },
    /// Leaves the rows as they are.
    Housekeeping(&'static str),
    Vacuum(&'static str),
    CrashedWriter,
    Failing(&'static str),
}

fn step() -> impl Strategy<Value = Step> {
    let one_of = |texts: &'static [&'static str]| prop::sample::select(texts);
    prop_oneof![
        4 => (1..5u8).prop_map(Step::Append),
        1 => (1..4u8).prop_map(Step::Overwrite),
        2 => (0..4i64).prop_map(|remainder| Step::Update { remainder }),
        2 => (0..4i64).prop_map(|remainder| Step::Delete { remainder }),
        1 => (0..3i64).prop_map(Step::DeletePartition),
        1 => (0..6i64).prop_map(|back| Step::Upsert { back }),
        2 => (0..5u64).prop_map(|back| Step::Restore { back }),
        4 => (1..300i64).prop_map(|hours| Step::Advance { hours }),
        1 => (0..400i64).prop_map(|hours| Step::SetRetention { hours }),
        2 => one_of(&["OPTIMIZE t", "OPTIMIZE t ZORDER BY (v, id)", "REORG TABLE t APPLY (PURGE)"]).prop_map(Step::Housekeeping),
        3 => one_of(&["VACUUM t", "VACUUM t LITE", "VACUUM t RETAIN 0 HOURS", "VACUUM t RETAIN 30 HOURS"]).prop_map(Step::Vacuum),
        1 => Just(Step::CrashedWriter),
        1 => one_of(&[
            "INSERT INTO t VALUES (0, 0, 0), (-1, 1, NULL)",
            "INSERT INTO t SELECT id, id % 3, 10 DIV (id - 2) FROM range(4)",
            "INSERT INTO t REPLACE WHERE k = 1 VALUES (0, 2, 0)",
            "CREATE OR REPLACE TABLE t AS SELECT 1 AS `a b`",
        ])
        .prop_map(Step::Failing),
    ]
}

struct Model {
    lab: Lab,
    versions: Vec<Rows>,
    next_id: i64,
}

impl Model {
    fn new(rulebook: Rulebook, partitioned: bool, vectors: bool, feed: bool) -> Self {
        let mut lab = Lab::new(rulebook);
        let partitioning = if partitioned { "PARTITIONED BY (k)" } else { "" };
        let script = format!(
            "SET spark.databricks.delta.retentionDurationCheck.enabled = false;
             CREATE TABLE t (id BIGINT, k BIGINT, v BIGINT NOT NULL) {partitioning} TBLPROPERTIES (
               'delta.checkpointInterval' = '3', 'delta.logRetentionDuration' = '12 days',
               'delta.enableDeletionVectors' = '{vectors}', 'delta.enableChangeDataFeed' = '{feed}')"
        );
        run(&mut lab, &script);
        Self { lab, versions: vec![Rows::new()], next_id: 0 }
    }

    fn take(&mut self, step: &Step) {
        let mut rows = self.versions.last().unwrap().clone();
        let statement = match *step {
            Step::Append(count) | Step::Overwrite(count) => {
                let verb = if matches!(step, Step::Append(_)) { "INTO" } else { "OVERWRITE" };
                rows.retain(|_, _| verb == "INTO");
                let ids = self.next_id..self.next_id + i64::from(count);
                self.next_id = ids.end;
                rows.extend(ids.clone().map(|id| (id, id * 7 % 10)));
                format!("INSERT {verb} t SELECT id, id % 3, id * 7 % 10 FROM range({}, {})", ids.start, ids.end)
            }
            Step::Update { remainder } => {
                rows.iter_mut().filter(|(id, _)| *id % 4 == remainder).for_each(|(_, value)| *value += 100);
                format!("UPDATE t SET v = v + 100 WHERE id % 4 = {remainder}")
            }
            Step::Delete { remainder } => {
                rows.retain(|id, value| id % 4 != remainder || *value < 3);
                format!("DELETE FROM t WHERE id % 4 = {remainder} AND v >= 3")
            }
            Step::DeletePartition(key) => {
                rows.retain(|id, _| id % 3 != key);
                format!("DELETE FROM t WHERE k = {key}")
            }
            Step::Upsert { back } => {
                let ids = (self.next_id - back).max(0)..self.next_id + 1;
                self.next_id = ids.end;
                ids.clone().for_each(|id| *rows.entry(id).or_default() += 1);
                format!(
                    "MERGE INTO t USING range({}, {}) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = v + 1
                     WHEN NOT MATCHED THEN INSERT (id, k, v) VALUES (s.id, s.id % 3, 1)",
                    ids.start, ids.end
                )
            }
            Step::Restore { back } => return self.restore((self.versions.len() as u64 - 1).saturating_sub(back)),
            Step::Advance { hours } => return self.advance(hours),
            Step::SetRetention { hours } => {
                format!("ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '{hours} hours')")
            }
            Step::Housekeeping(statement) => statement.to_owned(),
            Step::Vacuum(statement) => return self.vacuum(statement),
            Step::CrashedWriter => "%begin w INSERT INTO t VALUES (-5, 1, 1)\n%crash w".to_owned(),
            Step::Failing(statement) => return self.fail(statement),
        };
        run(&mut self.lab, &statement);
        self.catch_up(rows);
    }

    /// Every version that the last statement made has these rows.
    fn catch_up(&mut self, rows: Rows) {
        let latest = self.lab.overview(Some(ROOT)).table.unwrap().latest_version;
        self.versions.resize(latest as usize + 1, rows.clone());
        assert_eq!(self.versions.last(), Some(&rows), "the rows changed with no commit");
    }

    fn readable(&self) -> BTreeSet<u64> {
        self.lab.overview(Some(ROOT)).table.unwrap().readable.into_iter().flatten().collect()
    }

    fn advance(&mut self, hours: i64) {
        let before = self.readable();
        let effect = attempt(&mut self.lab, &format!("%advance {hours} hours")).effect();
        let lost = &before - &self.readable();
        let subjects = effect.split("Version").skip(1).map(|it| it.split_once(" can no longer").unwrap().0);
        let named: BTreeSet<u64> = subjects.flat_map(|it| it.split([' ', ','])).flat_map(str::parse).collect();
        assert_eq!((named.first(), named.last()), (lost.first(), lost.last()), "{effect}");
    }

    fn restore(&mut self, version: u64) {
        let shown_readable = self.readable().contains(&version);
        let restored = attempt(&mut self.lab, &format!("RESTORE t TO VERSION AS OF {version}")).result;
        assert_eq!(restored.is_ok(), shown_readable, "{restored:?}");
        if restored.is_ok() {
            self.catch_up(self.versions[version as usize].clone());
        }
    }

    fn vacuum(&mut self, statement: &str) {
        let listed = attempt(&mut self.lab.clone(), &format!("{statement} DRY RUN")).result;
        let before = data_files(&self.lab);
        let ran = attempt(&mut self.lab, statement).result;
        match (listed, ran) {
            (Ok(Some(listed)), Ok(_)) => {
                let listed: BTreeSet<String> =
                    deltalab::lab::json_rows(&listed).iter().map(|row| row[0].as_str().unwrap().to_owned()).collect();
                assert_eq!(listed, &before - &data_files(&self.lab), "a dry run lists just what the run deletes");
            }
            (listed, ran) => {
                assert_eq!([listed.unwrap_err().class, ran.unwrap_err().class], ["DELTA_CANNOT_VACUUM_LITE"; 2])
            }
        }
        self.catch_up(self.versions.last().unwrap().clone());
    }

    fn fail(&mut self, statement: &str) {
        let before = self.lab.clone();
        let error = attempt(&mut self.lab, statement).result.unwrap_err();
        assert!(!error.class.starts_with("LAB_"), "{error}");
        let changes = self.lab.changes_since(&before);
        assert_eq!(changes.files, []);
        assert!(
            changes.records.iter().all(|(key, _)| key == "state" || key.starts_with("run/")),
            "{:?}",
            changes.records
        );
    }

    fn check_versions(&self) {
        let readable = self.readable();
        assert!(readable.contains(&(self.versions.len() as u64 - 1)), "the current version is always readable");
        for (version, rows) in (0..).zip(&self.versions) {
            let read = query(&self.lab, &format!("SELECT id, v FROM t VERSION AS OF {version}"));
            let sorted = read.clone().ok().map(|mut read| {
                read.sort_by_key(|row| row[0].as_i64());
                read
            });
            let expected = readable
                .contains(&version)
                .then(|| rows.iter().map(|(id, value)| vec![json!(id), json!(value)]).collect());
            assert_eq!(sorted, expected, "version {version}: {read:?}");
        }
    }

    /// A file must survive a VACUUM one millisecond before its date, and not one at it.
    fn check_vacuum_dates(&self) {
        let Ok(Panel::Files(files)) = self.lab.panel(ROOT, &PanelRequest::Files { window: EVERYTHING }) else {
            panic!()
        };
        let dates: BTreeMap<String, Millis> =
            files.items.into_iter().filter_map(|file| Some((file.path, file.vacuum_from?))).collect();
        let moments = dates.values().flat_map(|date| [date - 1, *date]).chain([self.lab.now() + 10_000 * HOUR]);
        for moment in moments.map(|moment| moment.max(self.lab.now())).collect::<BTreeSet<_>>() {
            let mut later = self.lab.clone();
            run(&mut later, &format!("%advance {} seconds\nVACUUM t", (moment - self.lab.now()) as f64 / 1000.0));
            let due: BTreeSet<String> =
                dates.iter().filter(|(_, date)| **date <= moment).map(|(path, _)| path.clone()).collect();
            assert_eq!(&data_files(&self.lab) - &data_files(&later), due);
        }
    }
}

fn data_files(lab: &Lab) -> BTreeSet<String> {
    lab.store().list(ROOT).map(|(path, _)| path.to_string()).filter(|path| !path.contains("/_delta_log/")).collect()
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

fn model() -> impl Strategy<Value = (Rulebook, [bool; 3])> {
    (prop::sample::select(&Rulebook::ALL[..]), any::<[bool; 3]>())
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn the_views_tell_the_truth((rulebook, [partitioned, vectors, feed]) in model(), steps in prop::collection::vec(step(), 8..28)) {
        let mut model = Model::new(rulebook, partitioned, vectors, feed);
        for (number, step) in steps.iter().enumerate() {
            model.take(step);
            if number % 6 == 5 || matches!(step, Step::Vacuum(_)) {
                model.check_versions();
            }
        }
        model.check_versions();
        model.check_vacuum_dates();
    }

    #[test]
    fn changes_rebuild_a_lab_and_undo_it_to_the_byte((rulebook, [partitioned, vectors, feed]) in model(), steps in prop::collection::vec(step(), 4..20)) {
        let mut model = Model::new(rulebook, partitioned, vectors, feed);
        let empty = Lab::new(Rulebook::default());
        let mut replica = empty.clone();
        replica.apply(&model.lab.changes_since(&empty)).unwrap();
        for step in &steps {
            let (before, saved) = (model.lab.clone(), model.lab.changes_since(&empty));
            model.take(step);
            replica.apply(&model.lab.changes_since(&before)).unwrap();
            prop_assert_eq!(replica.changes_since(&empty), model.lab.changes_since(&empty));
            prop_assert_eq!(replica.overview(None), model.lab.overview(None));

            let mut undone = model.lab.clone();
            undone.apply(&before.changes_since(&model.lab)).unwrap();
            prop_assert_eq!(&undone.changes_since(&empty), &saved);
            prop_assert_eq!(&before.changes_since(&empty), &saved);
        }
    }
}
