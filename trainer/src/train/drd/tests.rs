use gknn_core::RESPONSE_ONE;

use super::*;
use crate::data::Dataset;
use crate::data::synth::Motif;
use crate::kernel::KernelSpec;
use crate::train::jsd::tests::plain_change;
use crate::train::mlp::Pass;
use crate::train::{Preset, Quiet};

fn set_up(options: &TrainOptions) -> (Dataset, Problem, Descent) {
    let data = Motif::Wheel.dataset(6, 3);
    let problem = Problem::new(&data, &data, options, &mut Quiet).unwrap();
    let descent = start(&problem, options, &mut random(5, 0)).unwrap();
    (data, problem, descent)
}

/// Each graph's responses, by node and by the snapshot's mask, and its logits, from the core.
fn through_core(
    snapshot: &Snapshot,
    data: &Dataset,
    problem: &Problem,
    descent: &Descent,
) -> Vec<(Vec<Vec<f64>>, Vec<f64>)> {
    let (model, order) = snapshot.build(problem, descent).unwrap();
    let run = model.for_each_graph(data, |core, graph, scratch| {
        let mut rows = vec![vec![0.0; order.len()]; graph.labels.len()];
        let prediction =
            core.classify_with_responses(graph.view(), scratch, |node, mask, response| {
                rows[usize::from(node.0)][order[mask]] =
                    f64::from(response) / f64::from(RESPONSE_ONE);
            })?;
        Ok((
            rows,
            prediction
                .scores()
                .iter()
                .map(|&score| f64::from(score) / 4096.0)
                .collect(),
        ))
    });
    run.unwrap()
}

#[test]
fn incremental_eq_6_matches_a_plain_recomputation() {
    let options = TrainOptions::default()
        .preset(Preset::Paper)
        .masks(5)
        .radius(1)
        .trial_graphs(1)
        .jsd_weight(0.01);
    let (data, problem, mut descent) = set_up(&options);
    let described = descent.network.describe(&problem.training.graphs);
    let batch: Vec<_> = described
        .iter()
        .zip(problem.training.classes.iter().copied())
        .collect();
    let (mut random, mut telling) = (random(1, 0), 0);
    for _ in 0..4 {
        descent.open_trials(&mut random);
        descent.hear(&batch, 2);
        let before = Snapshot::of(&mut descent);
        let mut after = before.clone();
        for (draft, learner) in after.drafts.iter_mut().zip(descent.network.learners()) {
            draft.apply(learner.trial.as_ref().unwrap().0);
        }
        let [before, after] =
            [before, after].map(|snapshot| through_core(&snapshot, &data, &problem, &descent));
        for mask in 0..5 {
            let mut plain = 0.0;
            for (((before, _), (after, _)), &class) in
                before.iter().zip(&after).zip(&problem.training.classes)
            {
                let pooled =
                    |rows: &[Vec<f64>], mask: usize| rows.iter().map(|row| row[mask]).sum::<f64>();
                let inputs: Vec<_> = (0..5)
                    .map(|mask| {
                        (
                            mask as u32,
                            descent.input(mask, pooled(before, mask) as f32, before.len()),
                        )
                    })
                    .collect();
                let (mut pass, mut gradient) = (Pass::default(), descent.mlp.parameters.clone());
                descent.mlp.forward(&inputs, &mut pass);
                descent.mlp.backward(
                    &inputs,
                    &[1.0 - class as f32, class as f32],
                    1.0,
                    &mut pass,
                    &mut gradient,
                );
                plain += f64::from(descent.mlp.input_gradient(mask, &pass))
                    * f64::from(
                        descent.input(mask, pooled(after, mask) as f32, after.len())
                            - inputs[mask].1,
                    );
                plain += 0.01
                    * plain_change(
                        before,
                        mask,
                        &after.iter().map(|row| row[mask]).collect::<Vec<_>>(),
                    );
            }
            let incremental = f64::from(descent.evidence[mask].first_order());
            assert!(
                (incremental - plain).abs() < 2e-3 * (1.0 + plain.abs()),
                "{incremental} {plain}"
            );
            telling += usize::from(plain.abs() > 0.05);
        }
        descent.update();
    }
    assert!(telling >= 5, "{telling}");
}

#[test]
fn the_core_gives_the_trainers_logits_with_every_kernel() {
    let deployable = KernelSpec::all()
        .into_iter()
        .filter(|spec| spec.id().is_some());
    let mixed = TrainOptions::default()
        .kernel("rooted-wl".parse().unwrap())
        .kernel("wl".parse().unwrap());
    let singles = deployable.map(|spec| TrainOptions::default().kernel(spec));
    for options in singles.chain([
        mixed.layers(2),
        TrainOptions::default().preset(Preset::Paper),
    ]) {
        let (data, problem, mut descent) = set_up(&options.clone().masks(6).radius(1));
        let logits = descent.logits(&descent.network.describe(&problem.training.graphs));
        let core = through_core(&Snapshot::of(&mut descent), &data, &problem, &descent);
        for (&trainer, core) in logits
            .iter()
            .flatten()
            .zip(core.iter().flat_map(|(_, logits)| logits))
        {
            assert!(
                (f64::from(trainer) - core).abs() < 0.03,
                "{:?}: {trainer} {core}",
                options.kernels
            );
        }
    }
}
