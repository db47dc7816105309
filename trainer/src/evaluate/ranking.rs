//! How well a score ranks one class above the rest.

/// The area under the ROC curve and the average precision, if there are graphs of both kinds.
///
/// Equal scores share one threshold, as in scikit-learn's `roc_auc_score` and
/// `average_precision_score`.
pub fn areas(mut graphs: Vec<(f64, bool)>) -> Option<(f64, f64)> {
    graphs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut positives, mut negatives, mut roc, mut precision) = (0.0, 0.0, 0.0, 0.0);
    for tied in graphs.chunk_by(|a, b| a.0 == b.0) {
        let hits = tied.iter().filter(|graph| graph.1).count() as f64;
        let misses = tied.len() as f64 - hits;
        roc += misses * (positives + hits / 2.0);
        (positives, negatives) = (positives + hits, negatives + misses);
        precision += hits * positives / (positives + negatives);
    }
    (positives > 0.0 && negatives > 0.0)
        .then(|| (roc / (positives * negatives), precision / positives))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_a_threshold() {
        let graphs = vec![(1.0, false), (3.0, true), (2.0, true), (2.0, false)];
        assert_eq!(areas(graphs), Some((3.5 / 4.0, (1.0 + 2.0 / 3.0) / 2.0)));
        let all_equal = vec![(0.0, true), (-0.0, false), (0.0, false), (0.0, false)];
        assert_eq!(areas(all_equal), Some((0.5, 0.25)));
        assert_eq!(areas(vec![(1.0, true)]), None);
    }
}
