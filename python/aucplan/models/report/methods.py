"""The methods paragraphs of a validation, which name only what was done."""

import numpy as np

from ... import _core
from ...basics.citations import Citations
from ...basics.numbers import percent, stated
from ...basics.wording import counted
from ..results import Results
from .answers import ENOUGH_OF_A_CLASS


def methods(result: Results, cite: Citations) -> list[str]:
    paragraphs = (
        _design(result, cite),
        _discrimination(result, cite),
        _risks(result, cite) + _comparisons(result, cite),
    )
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _design(result: Results, cite: Citations) -> list[str]:
    model, cases, (name, aim) = result._model, result._counted, result._model._aim
    origin, rule = model.origin, "threshold" if model.dial is None else "decision rule"
    sure = "" if model.confidence is None else f" with {stated(model.confidence)} confidence"
    patients = ", each taken to be a different patient"
    if cases.groups is not None:
        patients = f" from {counted(cases.n_patients, 'patient')}"
    n_pilot, pilots_patients = origin.n_positive + origin.n_negative, ""
    if model.ranges is not None and model.ranges.n_patients < n_pilot:
        pilots_patients = f" from {counted(model.ranges.n_patients, 'patient')}"
    sentences = [
        f"The model ({model.classifier}, on {counted(len(model.features), 'feature')}) was "
        f"developed on {n_pilot:,} cases ({origin.n_positive:,} positive){pilots_patients}, "
        f"where its {rule} was set for a {name} of {stated(aim)}{sure}.",
        f"It was applied, with no refitting and no change of {rule}, to {len(cases.y):,} cases "
        f"({result.n_positive:,} positive){patients}.",
        f"At least {ENOUGH_OF_A_CLASS} cases of each class are advised for a validation "
        f"{cite('collins')}.",
    ]
    if result.n_in_pilot:
        sentences.append(
            f"We excluded {counted(result.n_in_pilot, 'case')} that belonged to the development "
            "data or to its patients."
        )
    if result.n_undecided:
        sentences.append(
            f"We excluded {counted(result.n_undecided, 'case')} with an implausible value or too "
            "few measurements, by checks that do not use the outcome."
        )
    if n_filled := n_with_gaps(result):
        is_mean = model.ranges is None or np.allclose(model.fill, model.ranges.means)
        sentences.append(
            f"In {counted(n_filled, 'case')}, missing values were replaced by the feature's "
            f"{'mean' if is_mean else 'median'} in the development data."
        )
    elif not result.n_undecided:
        sentences.append("No value that the model uses was missing.")
    return [
        *sentences,
        f"Analyses used aucplan {_core.__version__}, with two-sided {stated(cases.level)} "
        "confidence intervals.",
    ]


def n_with_gaps(result: Results) -> int:
    return int(np.isnan(result.decisions._cases.X[result.is_counted]).any(axis=1).sum())


def _discrimination(result: Results, cite: Citations) -> list[str]:
    sentences = ["Discrimination was measured by the area under the empirical ROC curve (AUC)."]
    if result.auc_interval is not None:
        sentences.append(
            f"Its interval takes the outer limits of DeLong's {cite('delong')}, on the logit "
            f"scale, and of Newcombe's score interval {cite('newcombe')}; this combination is "
            "aucplan's own."
        )
    sentences.append(
        "Sensitivity, specificity and the predictive values among the cases have exact binomial "
        f"intervals {cite('clopper')}. Likelihood ratios {cite('simel')} and the diagnostic odds "
        "ratio have intervals on the log scale."
    )
    if (prevalence := result._points[-1].prevalence) is not None:
        sentences.append(
            f"Predictive values at a prevalence of {stated(prevalence)} follow from the likelihood "
            "ratios and their limits by Bayes' rule."
        )
    if result._counted.groups is not None:
        sentences.append(
            "To allow for several cases from one patient, the AUC has Obuchowski's variance "
            f"{cite('obuchowski')}, and proportions use the effective number of cases "
            f"{cite('korn')}."
        )
    return sentences


def _risks(result: Results, cite: Citations) -> list[str]:
    cases, meant_for = result._counted, result.decisions.prevalence
    if result.calibration is None or meant_for is None:
        return []
    jackknifed = (
        "The intercept takes" if cases.groups is None else "With patients as units, they take"
    )
    own, moved = result._model.origin.prevalence, ""
    if meant_for != own:
        moved = (
            f", and were moved to one of {stated(meant_for)} by adding a constant to their logit"
        )
    sentences = [
        "Risks came from a logistic function of the model's score that was fixed in the "
        f"development data, at their prevalence of {percent(own)}{moved}.",
        f"Calibration {cite('van calster')} was assessed by the slope of a logistic regression of "
        "the outcome on the logit of the risk, by its intercept with the slope held at 1, by the "
        "ratio of observed to expected positive cases, and by a curve fitted as a restricted cubic "
        "spline with three knots.",
        f"The regressions have Wald intervals. {jackknifed} the jackknife's standard error "
        f"{cite('mancl')} where that is the larger.",
        "The ratio and the Brier score have binomial intervals on an effective number of cases, "
        f"in aucplan's own adaptation of Korn and Graubard's method {cite('korn')}.",
        f"Clinical usefulness was assessed by decision curve analysis {cite('vickers')}, with "
        f"pointwise intervals that combine exact binomial limits {cite('zou')}.",
    ]
    if cases.prevalence is not None:
        sentences.append(
            f"The cases were treated as sampled by outcome from a population with a prevalence of "
            f"{stated(cases.prevalence)}. Net benefit is for that population. For calibration, "
            "the risks were first moved to the sample's prevalence."
        )
    return sentences + result.calibration.notes[cases.prevalence is not None :]


def _comparisons(result: Results, cite: Citations) -> list[str]:
    sentences = []
    if result.auc_change is not None:
        sentences.append(
            "The 95% interval for the difference from the development estimate of the AUC combines "
            f"the limits of the two independent estimates {cite('zou')}."
        )
    if len(result._tests):
        sentences.append(
            f"Subgroups' AUCs were compared by Welch's test on their variances {cite('delong')}, "
            "with aucplan's own lower bound on the variance where few cases are misranked, and "
            f"with Holm's correction over all of these tests {cite('holm')}."
        )
        if any(it.splits_patients for it in result._divisions):
            sentences.append(
                "That test takes subgroups to be independent, though some patients are in several."
            )
    if result.decisions._checks.shift is not None:
        sentences.append(
            "Each feature's distribution was compared with that in the development data by "
            "aucplan's own likelihood-ratio test on percentile bins, at a level of about 0.001 "
            "shared among the features."
        )
    return sentences
