"""A pilot's answers, in sentences."""

import math

from ...basics.numbers import p_value, percent, ranged, stated, three, two
from ...basics.wording import counted, joined, listed, quoted
from ...scores.intervals import Estimate
from ..feature_sets import UNION
from ..plan import Plan
from ..thresholds import highest_aim
from .layout import signed

_WORTH_ASKING = 0.05  # in sensitivity
_SITE_LOSS = 0.05  # in AUC
_ROUNDING = 0.005  # of a rate that is given as a whole percentage
_NAMED = 3


def answers(plan: Plan) -> dict[str, list[str]]:
    """Each question, with the sentences that answer it. The first is the short answer."""
    found = {
        "How good is it?": _how_good(plan) + _sites(plan) + _carriers(plan),
        "Which classifier?": _which_classifier(plan),
        "Which features?": _which_features(plan),
        "Do the sets of features add to each other?": _feature_sets(plan),
        "How many cases?": _how_many(plan),
        "Which threshold?": _which_threshold(plan),
    }
    return {
        question: list(filter(None, sentences))
        for question, sentences in found.items()
        if sentences
    }


def _estimate(it: Estimate, name: str = "") -> str:
    return ranged(it.value, it, three, name)


def _how_good(plan: Plan) -> list[str]:
    study, control, has_sites = plan.study, plan.control, plan.study.data.sites is not None
    shuffles = (
        f"With the labels shuffled{' within each site' * has_sites}, the AUC averaged "
        f"{control.mean:.3f}, and {control.as_good or 'none'} of {len(control.aucs)} shuffles did "
        "as well as the real labels"
    )
    p = f"permutation P = {p_value(control.p_value)}"
    if plan.shows_signal:
        picked = ", and allows for the choice of classifier" * (len(study._tried) > 1)
        return [
            f"Expect an AUC of {_estimate(plan.auc, '95% interval')} on new cases"
            f"{' from these sites' * has_sites}.",
            f"That is for training on {study.n_cases:,} cases like these{picked}.",
            f"{shuffles} ({p}).",
            "The interval still includes 0.5, so the evidence is weak." * (plan.auc.low <= 0.5),
        ]
    if has_sites and plan.auc.low > 0.5:
        return [
            f"This pilot shows no signal beyond telling its sites apart ({p}).",
            f"Its AUC of {_estimate(plan.auc)} is no evidence. {shuffles}.",
        ]
    return [
        f"This pilot does not show that the features beat chance ({p}).",
        f"A model trained on {study.n_cases:,} such cases may be no better than guessing, or may "
        f"have an AUC of up to {plan.auc.high:.3f}.",
        f"Its own estimate is {plan.auc.value:.3f}." * (plan.auc.value > 0.5),
        f"{shuffles}.",
    ]


def _sites(plan: Plan) -> list[str]:
    if plan.study.data.sites is None:
        return []
    if plan.sites is None or plan.site_auc is None:
        return [
            "The AUC at a new site cannot be estimated, because that takes two sites that each "
            "have two patients of each class."
        ]
    aucs = [curve.auc for curve in plan.sites.testable.values()]
    return [
        f"With each site left out of training in turn, the AUC is {_estimate(plan.site_auc)}, and "
        f"runs from {two(min(aucs))} to {two(max(aucs))} across {len(aucs)} sites.",
        "So a new hospital may give less, though these models also trained on fewer cases."
        * (plan.shows_signal and plan.site_auc.value < plan.auc.value - _SITE_LOSS),
    ]


def _carriers(plan: Plan) -> list[str]:
    strongest = plan.study.strongest()
    if (without := strongest.auc_without) is None:
        return []
    names = list(map(quoted, strongest.carriers))
    share = "most" if without.value - 0.5 < (plan.auc.value - 0.5) / 2 else "much"
    carry, them, are = ("carry", "them", "they are") if names[1:] else ("carries", "it", "it is")
    return [
        f"But {joined(names)} {carry} {share} of that: without {them}, the AUC is "
        f"{_estimate(without)}{', which is no better than chance' * (without.value <= 0.5)}.",
        f"Unless {are} known before the outcome, leave {them} out with `ignore` (--ignore).",
    ]


def _which_classifier(plan: Plan) -> list[str]:
    study, table = plan.study, plan.comparison
    way = study._find().candidate.procedure
    choice = study.recommended if way.title is None else f"{study.recommended} ({way.title})"
    if len(table) == 1:
        return [f"{choice} was the only one tried."]
    if not plan.shows_signal:
        return [f"None of the {len(table)} is shown to work.", f"The figures are for {choice}."]
    sentences = [f"Use {choice}."]
    for verdict, sentence in {
        "too close to call": "Against {}, it is too close to call.",
        "worse": "It did better than {}.",
        "better": "It did a little worse than {}.",
        "cannot be fitted": "{} could not be fitted to so few cases.",
    }.items():
        if names := table["classifier"][table["verdict"] == verdict].tolist():
            sentences.append(sentence.format(joined(names)))
    if (table["difference"] > 0).any():
        reason = "It is the simplest of those that come close to the best."
        if study._choice.has_fallback:
            reason = (
                "It is the best of those that clearly led the average."
                if study._choice.index
                else "A small lead in a pilot is mostly luck, so the average is the safer choice."
            )
        sentences.append(reason)
    for rival in table.dropna(subset="overtakes_at").itertuples():
        when = f"at roughly {rival.overtakes_at:,} training cases"
        is_soon = rival.overtakes_at <= study.n_cases
        when = "as cases are added" if is_soon else when
        sentences.append(f"{rival.classifier} is expected to pull ahead {when}.")
    return sentences


def _which_features(plan: Plan) -> list[str]:
    table, way = plan.features, plan.study._find().candidate.procedure
    used, keep = table["feature"][table["used"]].tolist(), plan.study._settings.keep
    is_sparse = getattr(way.estimator, "is_sparse", False)
    if len(used) == len(table):
        sentences = [f"The model uses all {len(used):,} features." if used[1:] else ""]
    elif not used:
        sentences = ["The model uses none of the features, and gives every case the same score."]
    else:
        sentences = [
            f"The model uses {len(used):,} of the {len(table):,} features: {listed(used, 10)}."
        ]
    if way.selector is not None:
        sentences.append(f"Each split chose its own, as {way.selector._describe()}.")
    steady = table[(table["chosen"] > 0) & ~table["feature"].isin(keep)].head(_NAMED)
    if (way.selector is not None or is_sparse) and len(steady) > 0 and table["chosen"].min() < 1:
        shares = [f"{quoted(it.feature)} ({percent(it.chosen)})" for it in steady.itertuples()]
        who = "the lasso chose" if is_sparse else "were chosen"
        sentences.append(f"Those that {who} in the most splits are {joined(shares)}.")
    sentences.append(f"{listed(keep)} stayed in every model." * bool(keep))
    named, count = (
        list(map(str, plan.study.strongest().columns)),
        len(plan.study.data.encoding.sources),
    )
    if count == 1:
        return [*sentences, f"Its one column, with its own AUC, is {named[0]}."]
    return [
        *sentences,
        f"The strongest single columns, with their own AUCs, are {joined(named)}.",
        f"As the best of {count:,}, they look better than they will on new cases."
        * (count > len(named)),
    ]


def _feature_sets(plan: Plan) -> list[str]:
    if plan.feature_sets is None:
        return []
    sets = list(plan.feature_sets.itertuples())
    alone = [
        f"The {it.set} features{' alone' * (it.set != UNION)} give an AUC of "
        f"{ranged(it.auc, (it.low, it.high), three)}."
        for it in sets
    ]
    gains = [
        f"Adding the others to the {it.set} features gives "
        f"{'a' if it.gain_low > 0 or it.gain_high < 0 else 'no'} clear "
        f"{'loss' if it.gain_high < 0 else 'gain'}: "
        f"{ranged(it.gain, (it.gain_low, it.gain_high), signed)}."
        for it in sets[:-1]
    ]
    return gains + alone


def target_sentence(plan: Plan) -> str:
    """A pilot that does not beat chance promises no size, whatever its forecast says."""
    if plan.target is None:
        return ""
    if plan.shows_signal or plan.target.low is None:
        return repr(plan.target)
    return f"This pilot cannot tell how many cases an AUC of {plan.target.target:g} would take."


def _how_many(plan: Plan) -> list[str]:
    grant, second, larger = plan.grant, plan.second_pilot, plan.larger
    validation, development = grant.validations[0], grant.development[0]
    training = f"Training on {larger.n_cases:,} cases, four times the pilot,"
    return [
        target_sentence(plan),
        "" if second is None else f"A pilot of about {second:,} cases in all would probably tell.",
        f"{training} would give an AUC of {_estimate(larger.auc)}, "
        f"a gain of {_estimate(larger.gain)}."
        if plan.shows_signal and not plan.study._fall
        else f"{training} might still give nothing, or might reach an AUC of "
        f"{larger.auc.high:.3f}.",
        f"For {'an' if grant.is_pilots else 'an assumed'} AUC of {grant.auc:g}, Riley's criteria "
        f"ask for {development.n_cases:,} cases to develop a regression model from "
        f"{counted(development.parameters, 'candidate feature')}.",
        ""
        if plan.aims.bound in (None, validation.bound)
        else f"No validation can be expected to put that AUC above {plan.aims.bound:g}.",
        f"Validation needs its own cases: {validation.n_cases:,} ({validation.n_positive:,} "
        f"positive) to show that the AUC is above {validation.bound:g}.",
    ]


def _which_threshold(plan: Plan) -> list[str]:
    if plan.use is None:
        return ["None.", "A model that is not shown to beat chance should decide nothing."]
    expected, conservative, (rate, aim) = plan.use.expected, plan.use.conservative, plan.aims.rate
    other = "specificity" if rate == "sensitivity" else "sensitivity"
    curve, fit = plan.study.roc(), plan.use.calibration
    free = curve.tpr[curve.fpr <= 1 - expected.specificity + 1e-9].max()
    safer = f"The pilot is too small for a safer one. {plan.use.why_no_conservative}"
    if conservative is not None:
        safer = (
            f"To be {stated(plan.aims.confidence)} sure of it, use {conservative.threshold:.3g}, "
            f"at a {other} of about {percent(getattr(conservative, other))}."
        )
    on_average = (
        f"On new cases that gives {stated(aim)} on average, and falls short about half the time."
    )
    if aim > (most := highest_aim(curve, rate)) + _ROUNDING:
        on_average = (
            f"But the pilot is too small for so high an aim: on new cases, expect only about "
            f"{percent(most)} {rate}."
        )
    return [
        f"For {stated(aim)} {rate}, call a case positive from a score of {expected.threshold:.3g}; "
        f"{other} is then about {percent(getattr(expected, other))}.",
        on_average,
        f"Consider aiming higher: {percent(free)} costs no specificity in this pilot."
        * bool(rate == "sensitivity" and free > expected.sensitivity + _WORTH_ASKING),
        safer,
        f"The model also gives risks. Their calibration slope is "
        f"{ranged(fit.slope, fit.slope_interval, two)}, where 1 is ideal."
        * math.isfinite(fit.slope),
    ]
