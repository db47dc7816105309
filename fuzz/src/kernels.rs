//! Every kernel's Gram matrix is finite, symmetric, indifferent to node order, and equal to the
//! reference.

use gknn_trainer::data::Dataset;
use gknn_trainer::kernel::{GramOptions, gram};

use crate::choices::Choices;
use crate::reference::{self, Plain};
use crate::setting::Setting;

pub fn check(input: &[u8]) {
    let choices = &mut Choices(input);
    let setting = Setting::any(choices);
    let options = GramOptions::default().seed(choices.byte().into());
    let [first, second] = [(); 2].map(|()| choices.graph(setting.most_nodes(), 12));
    let graphs = vec![choices.renumbered(&first), first, second];
    let plain = Vec::from_iter(graphs.iter().map(|graph| Plain::of(graph.view())));

    let matrix = gram(&Dataset::numbered(graphs), &setting.spec(), options);
    let needs_one_order = matches!(setting, Setting::Lg { .. });
    if needs_one_order && plain[1].nodes() != plain[2].nodes() {
        return assert!(matrix.is_err(), "graphs of two sizes were compared");
    }
    let matrix = matrix.unwrap();
    let rows: Vec<&[f64]> = matrix.rows().collect();
    let tolerance = if setting.is_laplacian() { 1e-5 } else { 1e-12 };
    let assert_close = |what: &str, found: f64, expected: f64| {
        assert!(
            found.is_finite() && (found - expected).abs() <= tolerance * expected,
            "{setting:?}, {what}: {found}, not {expected}, on {plain:?}"
        );
    };
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        assert_close("mirrored", rows[a][b], rows[b][a]);
        let longest = (rows[a][a] * rows[b][b]).sqrt();
        assert_close("Cauchy-Schwarz", rows[a][b].max(longest), longest);
    }
    if !needs_one_order {
        for (&renumbered, &given) in rows[0].iter().zip(rows[1]) {
            assert_close("renumbered", renumbered, given);
        }
    }
    for (a, b) in [(1, 2), (2, 2)] {
        let (found, g, h) = (rows[a][b], &plain[a], &plain[b]);
        if let Some(expected) = reference::kernel(setting, g, h) {
            assert_close("reference", found, expected);
        } else if let Setting::Propagation { t, .. } = setting {
            // Whatever the draws, nodes of one color have one distribution, and so share a bin.
            let least = reference::kernel(Setting::Wl { h: t - 1 }, g, h).unwrap();
            let most = (t * g.nodes() * h.nodes()) as f64;
            assert_close("bounds", found, found.clamp(least, most));
        }
    }
}
