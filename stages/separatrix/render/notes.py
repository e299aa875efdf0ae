"""The notes on a table, in words."""

from typing import assert_never

from separatrix.core.errors import listing, quoted
from separatrix.records import notes
from separatrix.records.notes import Aside, Note, Reason

REASONS: dict[Reason, str] = {
    "dropped": "in data.drop",
    "not listed": "not in data.columns",
    "splits the rows": "used to split the rows",
    "empty": "empty",
    "constant": "constant",
    "free text": "free text, and data.text is false",
    "text with no label": "free text, which takes a label to learn from",
    "identifier or text": "an identifier or a name",
    "identifier": "an identifier",
    "row number": "a row number",
    "the label": "the label in other words",
}
ASIDES: dict[Aside, str] = {
    "headers": "Rows that repeat the header or hold only a rule",
    "totals": "Rows of totals",
    "footnotes": "Lines of text below the table",
}
COLUMNS_NAMED = 200
TOGETHER = "stay on one side of the test split and of every fold"
RERUN = "These answers are from before that; `separatrix run` brings them up to date."


def _zones_differ(note: notes.ZonesDiffer) -> str:
    rows = f"Rows of {quoted(note.column)}"
    if note.trained_with_zones:
        return f"{rows} with no time zone, read in the training table's zone: {note.rows:,}."
    return (
        f"{rows} with a time zone, which the training table lacks, "
        f"read by their clock time as written: {note.rows:,}."
    )


def _giveaway(note: notes.Giveaway) -> str:
    verb, which = ("alone predicts", "it") if len(note.columns) == 1 else ("each predict", "one")
    text = (
        f"{listing(note.columns, COLUMNS_NAMED)} {verb} the label almost perfectly. If {which} would not "
        "be known in time for a real prediction, add it to data.drop."
    )
    if note.dated:
        text += " To predict later rows from earlier ones, set split.time."
    return text


def _small_class(note: notes.SmallClass) -> str:
    name = quoted(note.name)
    rows = "1 row" if note.train_rows == 1 else f"{note.train_rows:,} rows"
    if not note.train_rows:
        return f"Class {name} has no training rows, so no model can predict it."
    if not note.tested:
        return f"Class {name} has {rows}, all kept for training; no test score covers it."
    return f"Class {name} has only {rows} to train on, so its scores are rough."


def _wild_targets(note: notes.WildTargets) -> str:
    def rows(numbers: list[int]) -> str:
        return listing(numbers).replace("'", "")

    text = "A few rows have a value to predict that lies far beyond all the others."
    if note.left_out:
        text += f" Left out of training: rows {rows(note.left_out)}."
    if note.tested:
        text += (
            f" Among the test rows, where they swell the scores of error: rows {rows(note.tested)}."
        )
    return text


def sentence(note: Note) -> str:
    match note:
        case notes.Decoded(encoding):
            return f"The file's text was decoded as {encoding} (data.encoding)."
        case notes.Subheadings(rows):
            return f"Rows of units or other headings under the header, left out: {rows}."
        case notes.RowsPassedOver(what, rows, word):
            return f"{ASIDES[what]}{f' ({quoted(word)})' if word else ''}, left out: {rows:,}."
        case notes.WeightsIgnored():
            return "The file gives its rows weights, which are not used: every row counts once."
        case notes.ReadAsNoLabel(marks):
            return f"Read as no label: {listing(marks)}. If it is a class, set data.missing to []."
        case notes.ReadAsNumbers(columns, unit):
            return f"Read as numbers{f' in {unit}' if unit else ''}: {listing(columns, COLUMNS_NAMED)}."
        case notes.ReadAsText(column, terms, telling):
            read = f"{quoted(column)} is read as text, with {terms:,} terms"
            if telling:
                return (
                    f"{read}, and used as: its length, "
                    "and how much it reads like each class. "
                    "The maps, and whether a line will do, concern those numbers."
                )
            return f"{read}. They predict no better than chance, so only its length is used."
        case notes.TellingWords(column, toward, words):
            return (
                f"Words in {quoted(column)} that pull toward {quoted(toward)}: {', '.join(words)}."
            )
        case notes.NoKnownWord(column, rows):
            return f"Rows whose {quoted(column)} has no word known from training: {rows:,}."
        case notes.Sentinels(column, values):
            named = ", ".join(f"{value:.10g}" for value in values)
            return (
                f"Read as missing in {quoted(column)}: {named}. "
                "If that is a real value, set data.missing to []."
            )
        case notes.GoneBlank(column, rows):
            return (
                f"Rows that are blank in {quoted(column)}, beyond what the training table had, "
                f"read as missing: {rows:,}."
            )
        case notes.ZonesDiffer():
            return _zones_differ(note)
        case notes.Rescaled(column, factor):
            return (
                f"Values of {quoted(column)} are written in another unit than in the training "
                f"table, and were multiplied by {factor:g} to match."
            )
        case notes.TitleLines(count):
            return f"Lines of text above the table were passed over: {count}."
        case notes.SheetChosen(name, sheets):
            return f"Of the workbook's {sheets} sheets, {quoted(name)} was read (data.sheet)."
        case notes.Unlabelled(rows):
            return f"Rows without a label, left out: {rows:,}."
        case notes.LeftOut(reason, columns):
            return f"Left out ({REASONS[reason]}): {listing(columns, COLUMNS_NAMED)}."
        case notes.MissingFilled(columns):
            named = listing(columns, COLUMNS_NAMED)
            return f"Missing values are filled with the median and marked in: {named}."
        case notes.ReadAsCategories(columns):
            return f"Read as categories: {listing(columns, COLUMNS_NAMED)}."
        case notes.RareValuesPooled(columns):
            return f"The rarest values share one category in: {listing(columns, COLUMNS_NAMED)}."
        case notes.ReadAsDate(column, cycles):
            parts = ", ".join(["time passed", *cycles])
            return f"{quoted(column)} is read as a date, and used as: {parts}."
        case notes.Respelled(column, spellings):
            named = listing(spellings)
            return f"Read as a common value of {quoted(column)} spelled differently: {named}."
        case notes.Giveaway():
            return _giveaway(note)
        case notes.StrayText(column, rows):
            where = f"the number or date column {quoted(column)}"
            return f"Rows with other text or another unit in {where}, read as missing: {rows:,}."
        case notes.UnseenValues(column, rows):
            return (
                f"Rows with a value of {quoted(column)} that no training row has, "
                f"encoded as none of its categories: {rows:,}."
            )
        case notes.SmallClass():
            return _small_class(note)
        case notes.MissingAsClass(names):
            return (
                f"{listing(names)} counts as a class. "
                "If it means that there is no label, list it in data.missing."
            )
        case notes.LookalikeClasses(names):
            return f"These labels look alike but count as separate classes: {listing(names)}."
        case notes.CopiesTogether(rows):
            return f"Rows that are copies of each other in the columns used: {rows:,}. Copies {TOGETHER}."
        case notes.GroupsTogether(columns, groups):
            return (
                f"Rows that share a value of {listing(columns)} {TOGETHER}, in {groups:,} groups."
            )
        case notes.CopiesOfTraining(rows):
            return (
                f"Test rows that are copies of training rows, which flatters the scores: {rows:,}."
            )
        case notes.NothingHeldOut():
            return "No rows are held out: the scores are on the rows that the models trained on."
        case notes.Unscaled():
            return (
                "The columns are not scaled (data.scale is none), so results depend on their units."
            )
        case notes.ParamsChanged(keys):
            return f"params.yaml has changed since training ({', '.join(keys)}). {RERUN}"
        case notes.TableChanged(name):
            return f"{quoted(name)} has changed since training. {RERUN}"
        case notes.OverstatesRare():
            return (
                "This workspace is from an earlier release, whose probabilities can overstate a rare "
                "class. For real frequencies, run `separatrix upgrade` and then `separatrix run`."
            )
        case notes.HoldsTrainingRows("support vectors"):
            return (
                "The file holds support vectors, which are training rows, so share it as you would "
                "the table. The other models hold none; choose one with --model."
            )
        case notes.HoldsTrainingRows():
            return (
                "The file holds training rows, in an earlier release's novelty check. To leave them "
                "out, run `separatrix upgrade` and `separatrix run`, and export again."
            )
        case notes.NumericLabel(column):
            return (
                f"{quoted(column)} has many ordered values, so it is predicted as a number. "
                "If they are classes, set data.task to classification."
            )
        case notes.WildTargets():
            return _wild_targets(note)
        case notes.InTestFile(inner):
            return f"In the test file: {sentence(inner)}"
    assert_never(note)
