//! What goes wrong inside a network: units that are twins or dead, and gradients that vanish or explode.

use super::finding::ModelFinding;
use crate::descent::{Network, Run};
use crate::formula::{Op, Rows, dot};

/// Units are compared on so many rows, spread over the table.
const ROWS: usize = 64;
/// A gradient has vanished or exploded if it changes by this factor between the output and the first layer.
const FACTOR: f64 = 1e3;

pub struct Units<'a> {
    run: &'a Run,
    network: Network<'a>,
    all_rows: usize,
    some_rows: Vec<u32>,
}

impl<'a> Units<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        let (network, all_rows) = (run.objective().network()?, run.objective().rows()?);
        let some_rows = (0..all_rows as u32).step_by(all_rows.div_ceil(ROWS)).collect();
        Some(Self { run, network, all_rows, some_rows })
    }

    /// For each unit, a weighted sum of its inputs, which two units share only if they agree in every row.
    fn fingerprints(&self, theta: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.network.units().len()];
        let weights: Vec<f64> = (0..ROWS).map(|row| (row as f64 + 2.0).sqrt().fract() + 0.1).collect();
        self.network.each_input(theta, Rows::Listed(&self.some_rows), |units| {
            sums.iter_mut().zip(units).for_each(|(sum, inputs)| *sum += dot(inputs, &weights[..inputs.len()]));
        });
        sums
    }

    pub fn twins(&self) -> Option<ModelFinding> {
        let units = self.network.units();
        let [first, now] = [self.run.settings().start(), self.run.parameters()].map(|theta| self.fingerprints(theta));
        let mut order: Vec<usize> = (0..units.len()).collect();
        order.sort_by(|a, b| units[*a].layer.cmp(&units[*b].layer).then(now[*a].total_cmp(&now[*b])));
        let are_twins = |a: &usize, b: &usize| {
            let is_same = |sums: &[f64]| (sums[*a] - sums[*b]).abs() <= 1e-12 * sums[*a].abs();
            units[*a].layer == units[*b].layer
                && units[*a].activation == units[*b].activation
                && is_same(&first)
                && is_same(&now)
        };
        let groups: Vec<&[usize]> = order.chunk_by(are_twins).filter(|group| group.len() > 1).collect();
        let pair = &groups.first()?[..2];
        let names = [pair[0].min(pair[1]), pair[0].max(pair[1])].map(|unit| units[unit].name.clone());
        Some(ModelFinding::TwinUnits { names, count: groups.iter().map(|group| group.len()).sum() })
    }

    /// A few dead units are usual, so it takes half of a layer.
    pub fn dead(&self) -> Option<ModelFinding> {
        let units = self.network.units();
        let dead_in = |rows: Rows| {
            let mut is_dead: Vec<bool> = units.iter().map(|unit| unit.activation == Op::Relu).collect();
            if is_dead.contains(&true) {
                self.network.each_input(self.run.parameters(), rows, |units| {
                    is_dead.iter_mut().zip(units).for_each(|(dead, inputs)| *dead &= inputs.iter().all(|z| *z <= 0.0));
                });
            }
            (1..=units.iter().map(|unit| unit.layer).max()?).find_map(|layer| {
                let own = || (0..units.len()).filter(|unit| units[*unit].layer == layer);
                let (dead, units) = (own().filter(|unit| is_dead[*unit]).count(), own().count());
                (2 * dead >= units).then_some(ModelFinding::DeadUnits { layer, dead, units })
            })
        };
        dead_in(Rows::Listed(&self.some_rows)).and_then(|_| dead_in(Rows::First(self.all_rows)))
    }

    /// How many times as much the output changes as a layer's inputs do, in a typical row.
    fn gain(&self, theta: &[f64], layer: usize) -> f64 {
        let mut squares = 0.0;
        self.network.each_slope(theta, Rows::Listed(&self.some_rows), |slopes| {
            let own = self.network.units().iter().zip(slopes).filter(|(unit, _)| unit.layer == layer);
            squares += own.map(|(_, slopes)| dot(slopes, slopes)).sum::<f64>();
        });
        (squares / self.some_rows.len() as f64).sqrt()
    }

    pub fn vanishing(&self) -> Option<ModelFinding> {
        let gain = self.gain(self.run.parameters(), 1);
        (gain < 1.0 / FACTOR && gain > 0.0).then_some(ModelFinding::Vanishing { gain })
    }

    /// This is judged at the start, since any run that diverges ends with large slopes.
    pub fn exploding(&self) -> Option<ModelFinding> {
        let (start, last) = (self.run.settings().start(), self.network.units().iter().map(|unit| unit.layer).max()?);
        let gain = self.gain(start, 1);
        (gain > FACTOR && gain > FACTOR.sqrt() * self.gain(start, last)).then_some(ModelFinding::Exploding { gain })
    }
}
