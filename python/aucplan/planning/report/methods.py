"""A pilot's methods, and a paragraph on sample size for a grant. They name only what was done."""

import numpy as np

from ... import _core
from ...basics.citations import Citations
from ...basics.numbers import percent, ranged, stated, three
from ...basics.wording import counted, joined, listed
from ...classifiers.base import EngineClassifier
from ...resampling.recipes import classifier_name
from .. import forecast
from ..choice import LEAD
from ..features import stability_splits
from ..findings import CandidateResult
from ..grant import WIDTH
from ..plan import Plan
from .answers import target_sentence


def methods(plan: Plan, cite: Citations) -> list[str]:
    paragraphs = _models(plan, cite), _evaluation(plan, cite), _use(plan, cite)
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if any(sentences)]


def settings(plan: Plan) -> list[str]:
    """Each candidate as it would be typed in Python."""
    return [
        f"{it.candidate.name}: {classifier_name(it.candidate.given)}" for it in plan.study._tried
    ]


def described(result: CandidateResult, cite: Citations) -> str:
    way = result.candidate.procedure
    is_built_in = isinstance(way.estimator, EngineClassifier)
    text = way.estimator._description(cite) if is_built_in else result.candidate.name
    inputs = [step.title for step in way.steps if hasattr(step, "title")]
    inputs += [] if way.selector is None else [way.selector._describe()]
    return f"{text}, on {joined(inputs)}" if inputs else text


def _models(plan: Plan, cite: Citations) -> list[str]:
    study, data = plan.study, plan.study.data
    patients = f" from {data.n_patients:,} patients" * (data.n_patients < study.n_cases)
    sites = f" at {counted(len(data.site_names), 'site')}" * bool(data.site_names)
    gaps, keep = float(np.isnan(data.X).mean()), study._settings.keep
    return [
        f"We analysed {study.n_cases:,} cases{patients}{sites} ({data.y.sum():,} positive, "
        f"{(~data.y).sum():,} negative) with "
        f"{counted(len(data.feature_names), 'candidate feature')}, "
        f"using aucplan {_core.__version__} (seed {study.seed}).",
        f"We evaluated {'; '.join(described(it, cite) for it in study._tried)}.",
        f"We exempted {listed(keep, 12)} from any selection, and from any ridge or lasso penalty."
        * bool(keep),
        f"Missing values ({percent(gaps)} of all) were replaced by the training cases' mean, or "
        "before normal scores by their median."
        if gaps
        else "No value was missing.",
        "Every transform, selection and tuning was learnt from each split's training cases alone.",
    ]


def _evaluation(plan: Plan, cite: Citations) -> list[str]:
    study, data = plan.study, plan.study.data
    unit = "patients" if data.n_patients < study.n_cases else "cases"
    has_copies = data.groups is not None and data.groups.max() + 1 < data.n_patients
    rule = "the simplest classifier within one standard error of the best"
    if study._choice.has_fallback:
        rule = f"the average unless another classifier led it by {LEAD:g} paired standard errors"
    return [
        "The area under the ROC curve (AUC) was the mean over the held-out cases of "
        f"{study.splits} stratified random splits, each training on 80% of the {unit}, and was "
        "carried to the full number of cases by the forecast described below.",
        "Duplicate rows stayed on one side of every split." * bool(has_copies),
        f"Its sampling error came from {study._settings.halvings} random divisions of the {unit} "
        f"into disjoint halves, by aucplan's own variant of Nadeau and Bengio's "
        f"method {cite('nadeau')}.",
        f"We chose {rule}. The best of several classifiers looks better than it is, so we "
        "subtracted the average size of that effect, which aucplan estimates from the same halves."
        * (len(study._tried) > 1),
        f"The P value is from {len(plan.control.aucs)} permutations of the labels among {unit}"
        f"{' of the same site' * (data.sites is not None)} {cite('ojala')}"
        f"{', with the choice repeated in each' * (len(study._tried) > 1)}. Real and permuted "
        "labels were judged alike, on folds of a five-fold cross-validation.",
        f"How often each feature was chosen was counted in {stability_splits(data)} of the splits."
        * bool(plan.features["chosen"].min() < 1),
        "Sets of features were compared on the same splits with the chosen classifier, and their "
        "differences have paired intervals from the same halves." * (plan.feature_sets is not None),
        ""
        if plan.site_auc is None
        else "Each site was also left out in turn, and the sites' AUCs were pooled on the logit "
        f"scale by random effects {cite('snell')}.",
        forecast.METHOD,
    ]


def _use(plan: Plan, cite: Citations) -> list[str]:
    if plan.use is None and not plan.subgroups:
        return []
    held_out, (rate, aim) = plan.study._final(None).held_out, plan.aims.rate
    repeated = f", repeated {held_out.repeats} times" * (held_out.repeats > 1)
    sentences = [
        f"Each case's held-out score came from {held_out.folds}-fold cross-validation{repeated}.",
        f"Subgroups' AUCs are of those scores, and their intervals {cite('newcombe')} treat the "
        "scores as fixed."
        if plan.subgroups
        else "",
    ]
    if plan.use is None:
        return sentences
    return [
        *sentences,
        f"The threshold was set on those scores for a {rate} of {stated(aim)}.",
        ""
        if plan.use.conservative is None
        else f"A conservative one was set where the exact one-sided {stated(plan.aims.confidence)} "
        f"lower limit of the {rate} {cite('clopper')} reached that aim.",
        "Scores became risks by logistic regression. Calibration "
        f"{cite('van calster')} and net benefit {cite('vickers')} were judged by nested "
        "cross-validation, so that no case took part in fitting or calibrating its own risk.",
    ]


def grant_paragraph(plan: Plan, cite: Citations) -> str:
    study, grant, at_sites = plan.study, plan.grant, plan.site_auc
    pilot = f"a pilot of {study.n_cases:,} cases ({study.data.y.sum():,} positive)"
    estimate = ranged(plan.auc.value, plan.auc, three, "95% interval")
    if plan.shows_signal:
        opening = f"In {pilot}, the AUC was {estimate}."
    else:
        within = " within its sites" * (study.data.sites is not None)
        opening = (
            f"A{pilot[1:]} did not beat chance{within}, but does not rule out an AUC of up to "
            f"{plan.auc.high:.2f} at that size, or {plan.larger.auc.high:.2f} with "
            f"{plan.larger.n_cases:,} training cases."
        )
    whole, shortest = grant.development[0], grant.development[-1]
    shorter = (
        f", or {shortest.n_cases:,} if {shortest.parameters} are chosen beforehand "
        "without the labels"
    ) * (shortest is not whole)
    bound, larger = grant.validations[0], plan.larger
    sentences = [
        opening,
        f"With each site left out in turn, it was {ranged(at_sites.value, at_sites, three)}."
        if plan.shows_signal and at_sites is not None
        else "",
        f"We plan for {'an' if grant.is_pilots else 'an assumed'} AUC of {grant.auc:g} and a "
        f"prevalence of {percent(whole.prevalence)}.",
        f"By the criteria of Riley et al. {cite('riley')}, developing a regression model from "
        f"{counted(whole.parameters, 'candidate predictor')} needs {whole.n_cases:,} cases "
        f"({whole.n_positive:,} positive){shorter}.",
        "From the pilot, aucplan's own method forecasts an AUC of "
        f"{ranged(larger.auc.value, larger.auc, three)} from {larger.n_cases:,} training cases "
        "with the same mix of classes." * plan.shows_signal,
        study._fall * plan.shows_signal,
        target_sentence(plan),
        f"A separate validation on {bound.n_cases:,} cases ({bound.n_positive:,} positive) has "
        f"80% power to put the lower 95% limit of the AUC above {bound.bound:g}, and one on "
        f"{grant.precision.n_cases:,} would estimate it to within {WIDTH / 2:g} "
        f"{cite('newcombe')}.",
        f"These sizes allow for a design effect of {study._design_effect:.2f}, since patients give "
        "several cases." * (study._design_effect > 1),
    ]
    return " ".join(filter(None, sentences))
