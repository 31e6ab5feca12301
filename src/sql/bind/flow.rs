//! Which parts of a plan are a stream's, and what Spark lets a query do with them.

use datafusion_expr::{JoinType, LogicalPlan};

use crate::{Error, Result, sql::micro_batch::OutputMode};

/// A scan's columns carry this in their ids, so any plan can be asked for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Static,
    /// The input of a stream's aggregate, with what earlier batches left.
    Groups,
    /// One batch of a stream.
    Rows,
}

impl Flow {
    pub fn of(plan: &LogicalPlan) -> Self {
        let LogicalPlan::TableScan(scan) = plan else {
            return plan.inputs().into_iter().map(Self::of).max().unwrap_or(Self::Static);
        };
        let has = |flow: &Self| scan.projected_schema.fields().iter().any(|it| it.name().starts_with(flow.sign()));
        [Self::Groups, Self::Rows].into_iter().find(has).unwrap_or(Self::Static)
    }

    pub fn mark(self, id: &str) -> String {
        format!("{}{id}", self.sign())
    }

    fn sign(self) -> &'static str {
        match self {
            Self::Static => "",
            Self::Groups => "^",
            Self::Rows => "~",
        }
    }
}

pub fn refused(what: &str) -> Error {
    Error::new("LAB_NOT_ON_A_STREAM", format!("Spark does not allow {what}."))
}

pub fn check(plan: &LogicalPlan, mode: OutputMode) -> Result<()> {
    let flows: Vec<_> = plan.inputs().into_iter().map(Flow::of).collect();
    if flows.iter().all(|flow| *flow == Flow::Static) {
        return Ok(());
    }
    plan.inputs().into_iter().try_for_each(|input| check(input, mode))?;
    let is_whole = flows == [Flow::Groups] && mode == OutputMode::Complete;
    let in_batches = "foreachBatch gives each batch as a plain DataFrame, which can do that.";
    Err(match plan {
        LogicalPlan::Sort(_) if !is_whole => {
            refused("sorting a stream, except after an aggregate in the mode complete").help(in_batches)
        }
        LogicalPlan::Limit(_) if !is_whole => Error::unsupported("a limit on a stream's rows"),
        LogicalPlan::Window(_) => {
            let message = "A function with OVER needs all the rows, and a stream never has them.";
            Error::new("NON_TIME_WINDOW_NOT_SUPPORTED_IN_STREAMING", message).help(in_batches)
        }
        LogicalPlan::Aggregate(_) if flows == [Flow::Rows] => {
            Error::unsupported("INTERSECT, EXCEPT or a UNION without ALL on a stream")
        }
        LogicalPlan::Union(_) if flows.contains(&Flow::Static) => refused("a union of a stream and a table"),
        LogicalPlan::Join(_) if !flows.contains(&Flow::Static) => Error::unsupported("a join of two streams"),
        LogicalPlan::Join(join) => match (join.join_type, flows[0] == Flow::Static) {
            (JoinType::Inner, _) | (JoinType::Right, true) => return Ok(()),
            (JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti, false) => return Ok(()),
            _ => refused("a join that keeps the table's rows which no row of the stream has matched yet")
                .help("Use an inner join, or a left join with the stream on the left."),
        },
        _ => return Ok(()),
    })
}
