//! A kernel with its parameters, in a form that the references can read.

use gknn_trainer::kernel::KernelSpec;

use crate::choices::Choices;

/// The regularizers of a Laplacian kernel.
#[derive(Clone, Copy, Debug)]
pub struct Ridge {
    pub eta: f64,
    pub gamma: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Setting {
    RootedWl {
        h: usize,
    },
    EgoMatch {
        radii: &'static [usize],
        labeled: bool,
    },
    Wl {
        h: usize,
    },
    WlOa {
        h: usize,
    },
    WlEdge {
        h: usize,
    },
    ShortestPath {
        labeled: bool,
    },
    Graphlet {
        size: usize,
    },
    RandomWalk {
        p: usize,
        lambda: f64,
        labeled: bool,
    },
    Propagation {
        t: usize,
        w: f64,
    },
    Pyramid {
        d: usize,
        levels: usize,
        labeled: bool,
    },
    Flg {
        ridge: Ridge,
    },
    Mlg {
        ridge: Ridge,
        radii: &'static [usize],
        landmarks: usize,
        rank: usize,
    },
    MlgExact {
        ridge: Ridge,
        radii: &'static [usize],
    },
    Lg {
        ridge: Ridge,
    },
}

/// Landmarks and a rank that leave nothing of the fuzzed graphs out.
pub const FULL_RANK: usize = 64;

impl Setting {
    pub fn any(choices: &mut Choices) -> Self {
        Self::choose(choices, 14)
    }

    /// A kernel that a model can hold.
    pub fn deployable(choices: &mut Choices) -> Self {
        Self::choose(choices, 12)
    }

    fn choose(choices: &mut Choices, kernels: usize) -> Self {
        let (kernel, h, labeled) = (choices.below(kernels), choices.below(5), choices.flag());
        let radii = choices.pick::<&[usize]>(&[&[1], &[1, 2], &[0, 3], &[2, 31]]);
        let ridge = Ridge {
            eta: choices.pick(&[0.1, 1.0]),
            gamma: choices.pick(&[0.01, 0.1, 1.0]),
        };
        match kernel {
            0 => Self::RootedWl { h },
            1 => Self::EgoMatch { radii, labeled },
            2 => Self::Wl { h },
            3 => Self::WlOa { h },
            4 => Self::WlEdge { h },
            5 => Self::ShortestPath { labeled },
            6 => Self::Graphlet { size: 3 + h % 2 },
            7 => Self::RandomWalk {
                p: h,
                lambda: choices.pick(&[0.1, 0.0, 0.001, 1.0, 10.0]),
                labeled,
            },
            8 => Self::Propagation {
                t: 1 + h,
                w: choices.pick(&[0.01, 1e-9, 1.0, 1000.0]),
            },
            9 => Self::Pyramid {
                d: 1 + choices.below(8),
                levels: 1 + choices.below(8),
                labeled,
            },
            10 => Self::Flg { ridge },
            11 => {
                let (landmarks, rank) =
                    choices.pick(&[(4, 2), (1, 1), (8, 5), (FULL_RANK, FULL_RANK)]);
                Self::Mlg {
                    ridge,
                    radii,
                    landmarks,
                    rank,
                }
            }
            12 => Self::MlgExact { ridge, radii },
            _ => Self::Lg { ridge },
        }
    }

    pub fn spec(self) -> KernelSpec {
        let list = |radii: &[usize]| Vec::from_iter(radii.iter().map(usize::to_string)).join("/");
        let both = |Ridge { eta, gamma }| format!("eta={eta},gamma={gamma}");
        let text = match self {
            Self::RootedWl { h } => format!("rooted-wl:h={h}"),
            Self::EgoMatch { radii, labeled } => {
                format!("ego-match:radii={},labeled={labeled}", list(radii))
            }
            Self::Wl { h } => format!("wl:h={h}"),
            Self::WlOa { h } => format!("wl-oa:h={h}"),
            Self::WlEdge { h } => format!("wl-edge:h={h}"),
            Self::ShortestPath { labeled } => format!("shortest-path:labeled={labeled}"),
            Self::Graphlet { size } => format!("graphlet:size={size}"),
            Self::RandomWalk { p, lambda, labeled } => {
                format!("random-walk:p={p},lambda={lambda},labeled={labeled}")
            }
            Self::Propagation { t, w } => format!("propagation:t={t},w={w}"),
            Self::Pyramid { d, levels, labeled } => {
                format!("pyramid:d={d},levels={levels},labeled={labeled}")
            }
            Self::Flg { ridge } => format!("flg:{}", both(ridge)),
            Self::Mlg {
                ridge,
                radii,
                landmarks,
                rank,
            } => {
                let (ridge, radii) = (both(ridge), list(radii));
                format!("mlg:{ridge},radii={radii},landmarks={landmarks},rank={rank}")
            }
            Self::MlgExact { ridge, radii } => {
                format!("mlg-exact:{},radii={}", both(ridge), list(radii))
            }
            Self::Lg { ridge } => format!("lg:{}", both(ridge)),
        };
        text.parse().unwrap()
    }

    pub fn is_sharp(self) -> bool {
        matches!(self, Self::RootedWl { .. } | Self::EgoMatch { .. })
    }

    pub fn is_laplacian(self) -> bool {
        matches!(
            self,
            Self::Flg { .. } | Self::Mlg { .. } | Self::MlgExact { .. } | Self::Lg { .. }
        )
    }

    /// The most nodes on which the reference is quick.
    pub fn most_nodes(self) -> usize {
        match self {
            Self::Mlg { .. } | Self::MlgExact { .. } => 6,
            Self::Graphlet { .. } | Self::RandomWalk { .. } | Self::Pyramid { .. } => 14,
            Self::EgoMatch { .. } | Self::Lg { .. } => 14,
            _ => 40,
        }
    }
}
