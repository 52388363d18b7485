"""A survey of two runs before any setup: what each column holds, how the gate reads it, and how rows pair up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gate.base import name_hints, names
from gate.base.column_spec import ColumnSpec
from gate.base.worked_out import can_work_out
from gate.judge.decision import Decision
from gate.pairing.id_codes import encode
from gate.pairing.inventory import InventoryEntry, Role
from gate.pairing.leaving_out import blank_in_both
from gate.pairing.profile import Profile
from gate.policy.model import Policy
from gate.runs import cells
from gate.runs.cells import Codes
from gate.runs.columns import Column, find_columns, lookup, written_columns
from gate.runs.contents import Contents, Kind
from gate.runs.id_lists import IdLists, Rows, read_id_lists
from gate.runs.run import Run
from gate.runs.withholding import Withholding, is_label
from gate.setup.id_samples import ids_in, keys_in, spread_over
from gate.setup.layout import HEADINGS, Files, Layout

_MOST_LABELS = 50
_LEAST_SHARED = 0.8
"""Of the candidate's rows, the share that a column must find in the baseline to count as naming the questions."""
_LEAST_DISTINCT = 0.6
_NEW_IN_EACH_RUN = re.compile("trace|run|span|request|session|experiment")
_TYPED_LIST = r"^[^\s,;|]+(?:\s*[,;|\n]\s*[^\s,;|]+)+$"

_Questions = Mapping[Run, Codes]
"""In each run, a number for each row's question."""


@dataclass(frozen=True)
class Use:
    """What a column is used for, in the policy file's own keys."""

    role: str | None
    """A field, or the `Role` of a score, a cost, a column that is ignored or one that is shown. None while open."""
    entry: Mapping[str, object] = field(default_factory=dict)
    """Its test, unit or limits. A value that only the user can give is None."""
    why: str = field(default="", compare=False)
    may_be: str | None = field(default=None, compare=False)
    """A field that it might hold. While it might, that field's rule is not proposed as off."""

    @property
    def is_open(self) -> bool:
        return self.role is None or None in self.entry.values()

    @property
    def judges_answers(self) -> bool:
        return self.role in ("ok", Role.SCORE)


@dataclass(frozen=True, eq=False)
class Surveyed:
    """One column."""

    name: str
    """As it may be shown."""
    spec: ColumnSpec
    """Only its name, or its two names, as a policy gives them."""
    profile: Profile
    """It has no columns where the policy names one that the files lack."""
    use: Use
    """Before any setup."""
    withholding: Withholding
    entry: InventoryEntry | None = None
    """Only for a column that the gate does not read yet."""
    only_as: str | None = None
    """The one field that it is listed for: it has another role already, or is no plain column of the runs."""
    _id_lists: dict[str | None, list[IdLists]] = field(default_factory=dict, init=False, repr=False)

    @property
    def role(self) -> str | None:
        """Before any setup. Unlike the role in `use`, it includes what the gate suspects, such as MAYBE_LEAK."""
        return self.entry.role if self.entry else self.use.role

    @property
    def is_in_both(self) -> bool:
        return len(self.profile.columns) == 2

    @property
    def heading(self) -> str:
        """Its name without "again as"."""
        return self.name.removesuffix(again_as("", self.only_as or ""))

    @property
    def is_worked_out(self) -> bool:
        """A score that the policy names and the gate works out, such as ndcg@10."""
        is_plainly_named = self.use.role == Role.SCORE and self.spec == ColumnSpec(self.name)
        return is_plainly_named and not self.profile.columns and can_work_out(self.name)

    @cached_property
    def holds_lists(self) -> bool:
        """In brackets, or typed as "d1; d7"."""
        if self.profile.kind not in (Kind.LABEL, Kind.TEXT):
            return self.profile.kind == Kind.LIST
        sample = next(iter(self.profile.contents.values())).sample
        return bool(cells.mask(pc.match_substring_regex(sample, _TYPED_LIST)).sum() * 2 > len(sample))

    @cached_property
    def keys(self) -> list[str]:
        """Of its lists' objects, those that may hold an id."""
        if self.profile.kind != Kind.LIST:
            return []
        run, column = next(iter(self.profile.columns.items()))
        return keys_in(column.values, _open_rows(run, self.withholding))

    @property
    def readings(self) -> Sequence[str | None]:
        """The keys that its lists could be read by. A list of plain ids needs none."""
        given = self.use.entry.get("key")
        return (str(given),) if given else tuple(self.keys) or (None,)

    @cached_property
    def lists_plain_ids(self) -> bool:
        """As ["d1", "d7"] does, and a conversation does not."""
        if self.profile.kind != Kind.LIST or self.keys:
            return False
        ids = frozenset[str]().union(*_listed_ids(self))
        return bool(ids) and not any(" " in name for name in ids)

    def id_lists(self, use: Use) -> list[IdLists]:
        """In each run. They are kept, since the form asks for them at every click."""
        key = str(use.entry["key"]) if use.entry.get("key") else None
        if key not in self._id_lists:
            sides = self.profile.columns.values()
            self._id_lists[key] = [read_id_lists(side.values, key, graded=False) for side in sides]
        return self._id_lists[key]

    @cached_property
    def holds_names(self) -> bool:
        """Short words that repeat, as groups and grades do."""
        categories = self.profile.categories if self.profile.kind in (Kind.LABEL, Kind.TEXT) else None
        return categories is not None and all(map(is_label, categories.names))

    @property
    def holds_text(self) -> bool:
        return self.profile.kind in (Kind.LABEL, Kind.LIST, Kind.TEXT) and not self.holds_names

    @property
    def holds_free_text(self) -> bool:
        """As a question does, and an id does not: none of its values is a label that could be quoted."""
        return self.holds_text and not self.labels

    @cached_property
    def labels(self) -> list[str]:
        """Those of its values that may be quoted."""
        labels: list[str] = []
        for run, column in self.profile.columns.items():
            labels += self.withholding.labels(run.table, column, _MOST_LABELS)
        return list(dict.fromkeys(labels))[:_MOST_LABELS]

    @cached_property
    def baseline(self) -> NDArray[np.float64]:
        """The baseline's numbers without those that are withheld, since a limit worked out from one would show it."""
        for run, contents in self.profile.contents.items():
            return contents.numbers.without(self.withholding.rows(run.table)).known
        return np.zeros(0)

    @cached_property
    def texts(self) -> list[pa.ChunkedArray]:
        return [cells.text(column.values) for column in self.profile.columns.values()]

    @cached_property
    def blanks_coincide(self) -> bool:
        """Some questions have no value, and those are the same in both runs."""
        profile, questions = self.profile, self.profile.questions
        if questions is None or not self.is_in_both:
            return False
        if not all(contents.numbers.gaps.any() for contents in profile.contents.values()):
            return False
        in_both = blank_in_both(questions, profile.columns)
        blanks = {run: cells.blank(column.values) for run, column in profile.columns.items()}
        return all(rows.any() and np.array_equal(rows, in_both[questions[run]]) for run, rows in blanks.items())


@dataclass(frozen=True, eq=False)
class Survey:
    files: Files
    """Their policy has the rows that the layout chose."""
    decision: Decision
    """Of the runs as they were surveyed. It is no verdict on them."""
    columns: Mapping[str, Surveyed]
    is_one_run: bool
    """Only a baseline was given. It is surveyed beside itself, so nothing shows which columns differ between runs."""
    is_side_by_side: bool
    by_row: bool = False
    identity: Mapping[str, Use] = field(default_factory=dict)
    """The columns that are proposed to say which rows are one question, where the gate does not read them yet."""

    @property
    def runs(self) -> list[Run]:
        return [run for side in names.SIDES if (run := self.decision.run(side))]

    def read_as(self, role: str) -> dict[str, Use]:
        """The columns that have this role before any setup."""
        return {name: column.use for name, column in self.columns.items() if column.use.role == role}

    def may_differ(self, column: Surveyed) -> bool:
        """Between the runs."""
        return self.is_one_run or not column.profile.is_same

    def in_question_set(self, field: str) -> bool:
        questions = self.decision.run("questions")
        return questions is not None and field in questions.columns.found

    def is_given_by_the_tool(self, field: str) -> bool:
        return any(field in run.table.fields for run in self.runs)

    @property
    def unread_parts(self) -> list[str]:
        """Sheets and lists that only `ignore` can account for."""
        parts = (left.table.part for run in self.runs for left in run.selection.omissions if left.why == "unread")
        return list(dict.fromkeys(part.name for part in parts if part))


def take_survey(files: Files, layout: Layout | None) -> Survey:
    """The layout is settled, or None. The survey has no columns where a run cannot be read."""
    files = compared = files.with_rows_of(layout)
    twins: dict[str, tuple[str, str]] = {}
    if layout and layout.by == HEADINGS:
        compared, twins = files.side_by_side(layout)
    decision = (replace(files, candidate=files.base) if compared.is_one_run else compared).decision
    survey = Survey(files, decision, _columns(decision, twins), compared.is_one_run, is_side_by_side=bool(twins))
    if not survey.columns:
        return survey
    # The gate may have had no id to pair the runs by. Each column is compared again, by the likeliest pairing.
    match = _match_questions(survey)
    columns = {
        name: replace(column, profile=replace(column.profile, questions=match.questions))
        for name, column in survey.columns.items()
    }
    survey = replace(survey, columns=columns, by_row=match.by_row, identity=match.uses)
    return replace(survey, columns=_with_sources_of_ids(survey))


def again_as(name: str, field: str) -> str:
    """What the survey calls a column in its second role."""
    return f"{name}, again as {field}"


# The columns


def _columns(decision: Decision, twins: Mapping[str, tuple[str, str]]) -> dict[str, Surveyed]:
    if not all(map(decision.run, names.SIDES)):
        return {}
    columns: dict[str, Surveyed] = {}
    for column in (*_read_columns(decision), *_unread_columns(decision)):
        if column.name in twins:
            in_base, in_candidate = twins[column.name]
            column = replace(column, spec=ColumnSpec(in_candidate, baseline_column=in_base))
        serves_a_second_field = column.name in columns and not column.entry
        columns.setdefault(
            again_as(column.name, column.use.role or "") if serves_a_second_field else column.name, column
        )
    return columns


def _read_columns(decision: Decision) -> Iterator[Surveyed]:
    """Those that the gate reads as a field, a score or a cost."""
    assert decision.withholding is not None
    policy, runs = decision.policy, {side: run for side in names.SIDES if (run := decision.run(side))}
    for key in (*names.FIELDS, *(rule.name for rule in policy.scores)):
        if key == "relevant" and (relevant := _read_as_relevant(decision)):
            yield relevant
            continue
        for spec in policy.plan.columns.get(key) or _found_by_name(key, *runs.values()):
            if spec.column:
                name, use = _name_and_use(key, spec, policy)
                plain = ColumnSpec(spec.column, baseline_column=spec.baseline_column)
                yield Surveyed(name, plain, _profile(spec, runs), use, decision.withholding)


def _read_as_relevant(decision: Decision) -> Surveyed | None:
    """It may be in the question set alone, or be an object that is spread over several columns."""
    assert decision.withholding is not None
    named = decision.policy.columns.get("relevant")
    for roles in (names.SIDES, ["questions"]):
        runs = (run for role in roles if (run := decision.run(role)))
        found = {run: column for run in runs if (column := run.columns.one("relevant"))}
        if found and (not named or all("relevant" in run.columns.mapped for run in found)):
            holders = list(found)
            spec, *_ = named or _found_by_name("relevant", holders[0], holders[-1])
            name, use = _name_and_use("relevant", spec, decision.policy)
            profile = Profile({run: Contents(run.table, column) for run, column in found.items()}, None)
            return Surveyed(name, replace(spec, key=None), profile, use, decision.withholding, only_as="relevant")
    return None


def _unread_columns(decision: Decision) -> Iterator[Surveyed]:
    assert decision.withholding is not None
    for entry in decision.inventory:
        profile = entry.profile
        name = decision.withholding.column_name(profile.run.table, profile.column)
        is_read = entry.field is not None and entry.field not in profile.run.columns.rivals
        if name and not is_read and entry.role != Role.CHOOSES_ROWS:
            use = Use(Role.IGNORED if entry.role == Role.IGNORED else Role.SHOWN)
            yield Surveyed(name, ColumnSpec(name.removesuffix(".…")), profile, use, decision.withholding, entry)


def _found_by_name(key: str, base: Run, candidate: Run) -> Sequence[ColumnSpec]:
    """Where each run has one column for it, under different names, those count as one column."""
    before, after = base.columns.specs_of(key), candidate.columns.specs_of(key)
    if len(before) == len(after) == 1 and before[0].column != after[0].column:
        return [replace(after[0], baseline_column=before[0].column)]
    return list(dict.fromkeys([*after, *before]))


def _name_and_use(key: str, spec: ColumnSpec, policy: Policy) -> tuple[str, Use]:
    """`key` is a field such as "ok", or a score or a cost such as "scores.relevance"."""
    written = replace(spec, baseline_column=None).to_document()
    test = {name: value for name, value in written.items() if name != "column"} if isinstance(written, dict) else {}
    if key in names.FIELDS:
        return spec.column or "", Use(key, test)
    role, _, name = key.partition(".")
    limits = {limit: value for limit, value in policy.rules[key].items() if value is not None and value is not False}
    return name, Use(role, {**test, **limits})


def _profile(spec: ColumnSpec, runs: Mapping[str, Run]) -> Profile:
    contents = {}
    for side, run in runs.items():
        if matches := lookup(run.table.data, spec.column_of(side) or ""):
            name, values = matches[0]
            contents[run] = run.contents_of(Column(name, spec, values))
    return Profile(contents, None)


# Where else the ids of retrieval may be


def _with_sources_of_ids(survey: Survey) -> dict[str, Surveyed]:
    """The columns, with each graded object as one. Beside lists, also the question set's and those in a second role."""
    lists = [column for column in survey.columns.values() if column.is_in_both and column.holds_lists]
    listed = frozenset[str]().union(*(ids for column in lists for ids in _listed_ids(column)))
    columns = _with_objects_whole(survey.columns, survey.runs, listed, survey)
    if not lists:
        return columns
    for column in survey.columns.values():
        if field := _second_field(column):
            name = again_as(column.name, field)
            columns.setdefault(name, replace(column, name=name, use=Use(Role.SHOWN), entry=None, only_as=field))
    if (questions := survey.decision.run("questions")) and not survey.in_question_set("relevant"):
        in_the_set = _with_objects_whole(_unread_in_the_set(questions, survey), [questions], listed, survey)
        columns |= {name: column for name, column in in_the_set.items() if name not in columns}
    return columns


def _open_rows(run: Run, withholding: Withholding) -> Rows:
    """A sample of those that are not withheld."""
    return spread_over(np.flatnonzero(~withholding.unquoted(run.table)))


def _listed_ids(column: Surveyed) -> Iterator[frozenset[str]]:
    run, side = next(iter(column.profile.columns.items()))
    for key in column.readings:
        yield from ids_in(side.values, _open_rows(run, column.withholding), key)


def _second_field(column: Surveyed) -> str | None:
    """The passages may carry their ids, and what is expected may be a document."""
    if column.use.role == "expected":
        return "relevant"
    is_named_like_evidence = column.use.role == Role.SHOWN and name_hints.suggests_field(column.name, "evidence")
    is_evidence = (column.use.role == "evidence" and column.holds_lists) or (is_named_like_evidence and column.keys)
    return "retrieved" if is_evidence else None


def _unread_in_the_set(questions: Run, survey: Survey) -> dict[str, Surveyed]:
    withholding = survey.decision.withholding
    assert withholding is not None
    return {
        column.name: _as_relevant({questions: column}, survey)
        for column in written_columns(questions.table)
        if questions.columns.in_use.get(column.name) in (None, "expected")
        and withholding.column_name(questions.table, column) == column.name
    }


def _as_relevant(by_run: Mapping[Run, Column], survey: Survey) -> Surveyed:
    assert survey.decision.withholding is not None
    name = next(iter(by_run.values())).name
    profile = Profile({run: Contents(run.table, column) for run, column in by_run.items()}, None)
    use = Use(Role.IGNORED if names.is_among(name, survey.files.policy.ignore) else Role.SHOWN)
    return Surveyed(name, ColumnSpec(name), profile, use, survey.decision.withholding, only_as="relevant")


def _with_objects_whole(
    columns: Mapping[str, Surveyed], runs: Sequence[Run], listed: frozenset[str], survey: Survey
) -> dict[str, Surveyed]:
    """A reader spreads {"d7": 2} over columns such as "gold.d7". `listed` are ids that some list holds."""
    whole = dict(columns)
    for holder in _holders_of_grades(columns, listed):
        parts = [column for name, column in whole.items() if f"{name}.".startswith(f"{holder}.")]
        mapping = {"relevant": [ColumnSpec(holder)]}
        if parts and all(map(_may_be_a_grade, parts)):
            found = {run: column for run in runs if (column := find_columns(run.table, mapping).one("relevant"))}
            if found:
                whole = {name: column for name, column in whole.items() if column not in parts}
                whole[holder] = _as_relevant(found, survey)
    return whole


def _holders_of_grades(columns: Mapping[str, Surveyed], listed: frozenset[str]) -> list[str]:
    cuts = [(name[: dot.start()], name[dot.end() :]) for name in columns for dot in re.finditer(r"\.", name)]
    holders = [holder for holder, key in cuts if key in listed or names.field_of(holder) == "relevant"]
    # Where there are many ids, the objects stay in one column, and only a summary of them is spread beside it.
    for column in (columns[name] for name in dict(cuts) if name in columns):
        for run, side in list(column.profile.columns.items())[:1]:
            ids = ids_in(side.values, _open_rows(run, column.withholding), graded=True)
            holders += [column.name] if any(listed & each for each in ids) else []
    return list(dict.fromkeys(holders))


def _may_be_a_grade(column: Surveyed) -> bool:
    """One that differs between the runs, or needs a role, must stay in view."""
    if column.entry is None:
        return column.only_as == "relevant" and column.use.role != "relevant"
    return not column.entry.is_open and column.profile.is_same


# Which rows are the same question, going by the columns' values


@dataclass(frozen=True, eq=False)
class _Match:
    questions: _Questions | None = None
    """None where no way to pair the rows was found."""
    uses: dict[str, Use] = field(default_factory=dict)
    by_row: bool = False


def _match_questions(survey: Survey) -> _Match:
    columns = {name: column for name, column in survey.columns.items() if column.is_in_both}
    read = {column.use.role: column for column in columns.values()}
    if "id" in survey.files.policy.columns:
        if survey.files.policy.columns["id"] == (ColumnSpec(None),):
            return _Match(_in_row_order(survey), by_row=True)
        return _paired_by(read.get("id"))
    identities = list(_identities(columns, survey.is_one_run))
    if match := _best_match(identities, columns):
        return match
    if "id" in read:
        return _paired_by(read["id"])
    return _match_by_row(survey, identities) or _paired_by(read.get("question"))


def _identities(columns: Mapping[str, Surveyed], is_one_run: bool) -> Iterator[tuple[str, str]]:
    """The columns that may name the question, the likeliest first, each with its field: "id" or "question"."""
    free = [column for column in columns.values() if _is_free_to_identify(column)]
    least_nested_first = sorted(free, key=lambda column: column.name.count("."))
    for role in ("id", "question"):
        yield from ((name, role) for name, column in columns.items() if column.use.role == role)
        for column in least_nested_first:
            if _is_named_like(role, column, is_one_run):
                yield column.name, "question" if role == "id" and column.holds_free_text else role
    # With two runs to try it on, text under any name can prove to be the question.
    if not is_one_run:
        yield from _texts_by_any_name(free, columns)


def _texts_by_any_name(free: Sequence[Surveyed], columns: Mapping[str, Surveyed]) -> Iterator[tuple[str, str]]:
    # Beside an id, lists of ids have nothing to add, and take seconds to compare as text.
    reads_an_id = any(column.use.role == "id" for column in columns.values())
    for column in free:
        if column.holds_text and not (reads_an_id and column.lists_plain_ids):
            yield column.name, "id" if column.labels else "question"


def _is_free_to_identify(column: Surveyed) -> bool:
    if column.entry is None or column.role in (Role.TOOL, Role.IGNORED):
        return False
    return column.profile.kind not in (Kind.EMPTY, Kind.YES_NO)


def _is_named_like(role: str, column: Surveyed, is_one_run: bool) -> bool:
    name = column.name
    if name_hints.suggests_a_score(name) or column.profile.is_price:
        return False
    if role == "question":
        return name_hints.suggests_field(name, role) and column.profile.kind != Kind.NUMBER
    # A trace's id is new in each run, and with only one run nothing but its name shows that.
    if is_one_run and _NEW_IN_EACH_RUN.search(names.words(name)):
        return False
    return name_hints.suggests_field(name, role) or name.strip() == "#"


def _best_match(identities: Sequence[tuple[str, str]], columns: Mapping[str, Surveyed]) -> _Match | None:
    """Among the columns that tell each row from the others, the one that pairs the most rows."""
    reads_an_id = any(column.use.role == "id" for column in columns.values())
    texts = [columns[name] for name, role in identities if role == "question"]
    best, best_share = None, 0.0
    for name, role in identities:
        # The question's text is its identity only where no id is read.
        if (role == "question" and reads_an_id) or not (key := _unique_key(columns[name], columns)):
            continue
        questions = _questions(columns[name])
        if (share := _share_in_both(questions)) < _LEAST_SHARED or _is_contradicted(questions, texts):
            continue
        if share > best_share:
            best_share, best = share, _Match(questions, _new_uses(name, role, key[1:], columns))
        if share == 1 or columns[name].use.role == "id":
            break
    return best


def _new_uses(name: str, role: str, trials: Sequence[Surveyed], columns: Mapping[str, Surveyed]) -> dict[str, Use]:
    """For the columns of a key that the gate does not read so already."""
    uses = {name: Use(role, why="each value names one question, in both runs")}
    uses |= {trial.name: Use("trial", why="it numbers the attempts at a question") for trial in trials}
    return {column: use for column, use in uses.items() if use != columns[column].use}


def _match_by_row(survey: Survey, identities: Sequence[tuple[str, str]]) -> _Match | None:
    """For questions whose text repeats now and then, but comes in the same order in both runs."""
    in_order = _in_row_order(survey)
    for name in (name for name, role in identities if role == "question"):
        # Trials, and several runs in one file, repeat every question. Those must not pair by row.
        is_mostly_distinct = len(survey.columns[name].texts[0].unique()) > len(survey.runs[0]) * _LEAST_DISTINCT
        if is_mostly_distinct and _is_same_under(in_order, survey.columns[name]):
            use = Use("question", why="both runs list the same questions in one order")
            return _Match(in_order, {name: use}, by_row=True)
    return None


def _paired_by(column: Surveyed | None) -> _Match:
    return _Match(_questions(column) if column else None)


def _in_row_order(survey: Survey) -> _Questions | None:
    if len(set(map(len, survey.runs))) > 1:
        return None
    return {run: np.arange(len(run), dtype=np.int32) for run in survey.runs}


def _questions(column: Surveyed) -> _Questions:
    """A question is numbered by its first row in the baseline. All that the baseline lacks share the next number."""
    known = column.texts[0].combine_chunks()
    codes = (pc.index_in(texts, known).fill_null(len(known)).to_numpy() for texts in column.texts)
    return dict(zip(column.profile.columns, codes, strict=True))


def _share_in_both(questions: _Questions) -> float:
    before, after = questions.values()
    return float((after < len(before)).sum() / len(after))


def _unique_key(column: Surveyed, columns: Mapping[str, Surveyed]) -> list[Surveyed] | None:
    """The column, with one that numbers the trials if that is read or needed, such that no two rows are alike."""
    keys = [[column, trial] for trial in columns.values() if trial.use.role == "trial"]
    if not keys:
        trials = (other for other in columns.values() if other.entry and name_hints.suggests_field(other.name, "trial"))
        keys = [[column], *([column, trial] for trial in trials)]
    return next((key for key in keys if _names_each_row(*key)), None)


def _names_each_row(column: Surveyed, trial: Surveyed | None = None) -> bool:
    for side, texts in enumerate(column.texts):
        keys = pc.binary_join_element_wise(texts, trial.texts[side], "\0") if trial else texts
        if texts.null_count or len(encode(keys)[0]) < len(keys):
            return False
    return True


def _is_same_under(questions: _Questions | None, column: Surveyed) -> bool:
    return replace(column.profile, questions=questions).is_same


def _is_contradicted(questions: _Questions, texts: Sequence[Surveyed]) -> bool:
    """Whether the questions' texts pair all rows another way. So a line number is no id where the order changed."""
    differing = (column for column in texts if not _is_same_under(questions, column) and _names_each_row(column))
    return any(_share_in_both(_questions(column)) == 1 for column in differing)
