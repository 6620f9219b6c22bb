"""The constants of the search, in the order of its steps."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchConfig:
    """A z-score is the number of standard errors by which a paired loss must improve."""

    max_search_samples: int = 30_000
    """Only the final output weights use more samples."""
    min_validation_groups: int = 30
    """With fewer replicate groups there is no metric learning and no early stopping."""

    replicate_radii: tuple[float, float] = (0.02, 0.12)
    """In interdecile ranges: a sample with a neighbor this close starts a group up to this wide."""
    max_discrete_levels: int = 10
    """A column with more distinct values is continuous, unless they are integers."""

    pilot_samples: int = 1500
    samples_per_pilot_center: int = 5
    pilot_centers: tuple[int, int] = (80, 150)
    """The minimum and the maximum of the pilot's center count."""
    max_small_dataset_size: int = 1000

    initial_width: float = 0.7
    width_bounds: tuple[float, float] = (1e-3, 3)
    max_divergent_loss_ratio: float = 0.7
    """A fit that diverges beyond the samples must lower the next narrower one's loss to this."""
    min_relative_improvement: float = 0.002
    """A smaller gain ends the width search, and counts as no change in early stopping."""

    scaling_z_score: float = 1.0
    """For replacing standardized columns by another scaling, on a small dataset."""
    outlier_threshold: float = 3.0
    """In robust standard deviations of the residuals."""

    max_full_covariance_features: int = 100
    metric_folds: int = 3
    metric_exponents: tuple[float, ...] = (0.5, 0.5, 1, 1, 1)
    """One for each update. Updates at 0.5 suit noisy data; those at 1 also select a new width."""
    min_metric_improvement: float = 0.01
    metric_regularization: float = 0.003
    """No direction's weight falls below this fraction of the mean weight."""
    validation_z_score: float = 0.5
    """For accepting a learned metric, or fine-tuning."""

    center_caps: tuple[int, int] = (500, 1200)
    """The automatic center count is capped at 8·√n_samples, clipped to this range."""
    center_count_divisor: float = 6
    """A small dataset gets the pilot's squared degrees of freedom over this many centers."""

    max_warm_start_loss_ratio: float = 0.3
    """Fine-tuning starts from the learned metric only if that lowers the loss to this fraction."""
    regression_radius_factor: float = 0.7
    classification_radius_factor: float = 1.5
    """Fine-tuning starts with radii of at most these multiples of the centers' spacing."""
    regression_alpha_factor: float = 4
    classification_alpha_factor: float = 2
    early_stopping_folds: int = 6
    min_early_stopping_samples: int = 550
    """If one fold has fewer samples, a second one is held out too, and trained concurrently."""
    n_iter_no_change: tuple[int, int] = (6, 10)
    """For a small dataset, and for a large one."""


CONFIG = SearchConfig()
