/* A sheet has the checked fields when one of its opening rows names them all. That reaches much
 * further than the search for a header does, since to overlook a second table would be a false
 * pass, while to suspect one only asks the user for --sheet. */
#include "formats/workbook/choice.h"

#include "source/names.h"

enum { OPENING_ROWS = 1000, MOST_NAMED = 12, MOST_NAMES_WEIGHED = 256, LONGEST_NAME = 256 };

typedef struct candidate {
    const kp_sheet *sheet;
    bool is_filled;
    size_t named;        /* the most fields that one row names */
    size_t header_count; /* the rows that name so many */
    kp_text *names;      /* the first such row's other cells */
    size_t name_count;
    bool is_headed;  /* a row above it has as many values */
    uint32_t column; /* there, of a field */
    kp_text below;   /* the next value in that column; empty if it is no text */
    size_t widest;   /* the most values of a row so far */
    uint32_t last_column;
    /* The first row below the header, or of a sheet that has none. */
    bool has_first_row;
    uint64_t typed_columns; /* those that hold no text, modulo 64 */
} candidate;

typedef struct probing {
    const kp_source *source;
    kp_name_index fields; /* each once; none when any value will do */
    size_t field_count;
    uint32_t *last_rows; /* in which each was seen */
    kp_arena arena;
    candidate *own;
    size_t rows;
    bool is_enough;
} probing;

static bool note_header(probing *job, const kp_sheet_cell *cells, size_t count) {
    candidate *own = job->own;
    own->name_count = 0;
    own->below = (kp_text){0};
    own->names = KP_NEW(&job->arena, kp_text, KP_MIN(count, (size_t)MOST_NAMES_WEIGHED));
    for (size_t index = 0; own->names != NULL && index < count; index++) {
        const kp_text name = cells[index].text;
        const size_t field = kp_name_index_first(&job->fields, name, KP_NAME_ALIKE);
        own->column = field != KP_NO_NAME ? cells[index].column : own->column;
        if (field == KP_NO_NAME && name.size > 0 && name.size <= LONGEST_NAME &&
            own->name_count < MOST_NAMES_WEIGHED) {
            own->names[own->name_count] = (kp_text){kp_arena_text(&job->arena, name), name.size};
            if (own->names[own->name_count++].data == NULL) {
                return false;
            }
        }
    }
    return own->names != NULL;
}

static kp_status weigh_row(void *context, uint32_t row, const kp_sheet_cell *cells, size_t count,
                           kp_error *error) {
    probing *job = context;
    candidate *own = job->own;
    size_t named = 0;
    size_t width = 0;
    uint32_t last_column = 0;
    uint64_t typed_columns = 0;
    for (const kp_sheet_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->text.size == 0) {
            continue;
        }
        width++;
        last_column = cell->column;
        typed_columns |= (uint64_t)(cell->kind != KP_CELL_TEXT) << cell->column % 64;
        const size_t field = kp_name_index_first(&job->fields, cell->text, KP_NAME_ALIKE);
        if (field != KP_NO_NAME) {
            named += job->last_rows[field] != row;
            job->last_rows[field] = row;
        }
        if (own->header_count == 1 && own->below.data == NULL && cell->column == own->column) {
            const size_t most = cell->kind == KP_CELL_TEXT ? LONGEST_NAME + 1 : 0;
            own->below = (kp_text){cell->text.data, KP_MIN(cell->text.size, most)};
            own->below.data = kp_arena_text(&job->arena, own->below);
            KP_TRY_ALLOC(own->below.data, error);
        }
    }
    if (named > own->named) {
        own->named = named;
        own->header_count = 0;
        own->is_headed = own->widest >= width;
        own->last_column = last_column;
        own->has_first_row = false;
        KP_TRY_ALLOC(note_header(job, cells, count), error);
    } else if (width > 0 && !own->has_first_row) {
        own->has_first_row = true;
        own->typed_columns = typed_columns;
        own->last_column = own->named > 0 ? own->last_column : last_column;
    }
    own->header_count += named > 0 && named == own->named;
    own->widest = KP_MAX(own->widest, width);
    own->is_filled |= width > 0;
    job->rows += width > 0 && row > job->source->container->csv.skip;
    job->is_enough = job->rows == OPENING_ROWS || (own->is_filled && job->field_count == 0);
    return KP_OK;
}

static kp_status probe(probing *job, kp_book *book, candidate *own, kp_error *error) {
    job->own = own;
    job->rows = 0;
    job->is_enough = false;
    for (size_t field = 0; field < job->field_count; field++) {
        job->last_rows[field] = 0;
    }
    const kp_row_taker taker = {weigh_row, job, .is_enough = &job->is_enough};
    return own->sheet->has_cells ? kp_sheet_read(book, own->sheet, &taker, error) : KP_OK;
}

kp_status kp_sheet_is_filled(kp_book *book, const kp_sheet *sheet, bool *is_filled,
                             kp_error *error) {
    probing job = {.source = book->contents.package.source};
    candidate own = {.sheet = sheet};
    const kp_status status = probe(&job, book, &own, error);
    *is_filled = own.is_filled;
    kp_arena_free(&job.arena);
    return status;
}

static bool has_name(const candidate *table, kp_text name) {
    for (size_t index = 0; index < table->name_count; index++) {
        if (kp_names_alike(name, table->names[index])) {
            return true;
        }
    }
    return false;
}

/* As last month's sheet does, from before a column was added. */
static bool resembles(const candidate *own, const candidate *table) {
    size_t shared = own->named;
    for (size_t index = 0; index < own->name_count; index++) {
        shared += has_name(table, own->names[index]);
    }
    return 2 * shared > own->named + own->name_count;
}

/* An export that outgrows a sheet may go on in the next, with no header. */
static bool continues(const candidate *own, const candidate *table) {
    return own->named == 0 && own->sheet > table->sheet && own->typed_columns != 0 &&
           own->typed_columns == table->typed_columns && own->last_column == table->last_column;
}

/* A sheet that explains another's columns has their names one below the other, under a header of
 * its own. Without that header it may be the table, whose values head the columns of a pivot. */
static bool explains(const candidate *own, const candidate *table) {
    return own->header_count == 1 && own->is_headed && own->below.size > 0 &&
           has_name(table, own->below) && !resembles(own, table);
}

/* Leaves those with all the fields, and those that resemble or continue the first of them. */
static size_t drop_other_tables(candidate *all, size_t count, size_t field_count) {
    candidate table = {0};
    for (size_t index = count; index-- > 0;) {
        table = all[index].named == field_count ? all[index] : table;
    }
    size_t kept = 0;
    for (size_t index = 0; table.sheet != NULL && index < count; index++) {
        if (all[index].named == field_count || resembles(&all[index], &table) ||
            continues(&all[index], &table)) {
            all[kept++] = all[index];
        }
    }
    return kept;
}

/* Leaves one of those that have the fields if all others explain it, and else all. */
static size_t drop_glossaries(candidate *all, size_t count, size_t field_count) {
    for (size_t table = 0; count <= MOST_NAMED && table < count; table++) {
        size_t glossaries = 0;
        for (size_t index = 0; index < count; index++) {
            glossaries += explains(&all[index], &all[table]) && !explains(&all[table], &all[index]);
        }
        if (glossaries == count - 1 && all[table].named == field_count) {
            all[0] = all[table];
            return 1;
        }
    }
    return count;
}

static void add_sheet_name(kp_buffer *out, const kp_sheet *sheet, size_t place, size_t count) {
    if (place < MOST_NAMED) {
        kp_buffer_printf(out, "%s\"%.60s\"%s", place > 0 ? ", " : "", sheet->name,
                         !sheet->has_cells  ? " (no cells)"
                         : sheet->is_hidden ? " (hidden)"
                                            : "");
    } else if (place == MOST_NAMED) {
        kp_buffer_printf(out, " and %zu more", count - place);
    }
}

/* Those of the candidates, or for NULL all. NULL when out of memory. */
static const char *list_names(kp_contents *contents, const candidate *some, size_t count,
                              kp_arena *arena) {
    kp_buffer names = {0};
    count = some != NULL ? count : contents->sheets.count;
    for (size_t index = 0; index < count; index++) {
        add_sheet_name(&names, some != NULL ? some[index].sheet : &contents->sheets.items[index],
                       index, count);
    }
    return kp_arena_take(arena, &names);
}

static kp_status find_named(kp_contents *contents, const char *wanted, kp_arena *arena,
                            const kp_sheet **sheet, kp_error *error) {
    const char **names = KP_NEW(arena, const char *, contents->sheets.count);
    const char *all = list_names(contents, NULL, 0, arena);
    KP_TRY_ALLOC(names != NULL && all != NULL, error);
    for (size_t index = 0; index < contents->sheets.count; index++) {
        names[index] = contents->sheets.items[index].name;
    }
    const char *book = contents->package.name;
    size_t at = KP_NO_NAME;
    if (kp_names_match((kp_names){names, contents->sheets.count, .place = book}, kp_text_of(wanted),
                       &at, error) != KP_OK) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s has several sheets called '%s'; rename one", book,
                       wanted);
    }
    if (at == KP_NO_NAME) {
        const char *nearest = kp_nearest_name(wanted, names, contents->sheets.count);
        return nearest != NULL && contents->sheets.count > MOST_NAMED
                   ? KP_FAIL(error, KP_ERROR_USAGE, "%s has no sheet '%s'; did you mean \"%s\"?",
                             book, wanted, nearest)
                   : KP_FAIL(error, KP_ERROR_USAGE, "%s has no sheet '%s'; name one of %s", book,
                             wanted, all);
    }
    *sheet = &contents->sheets.items[at];
    return (*sheet)->has_cells ? KP_OK
                               : KP_FAIL(error, KP_ERROR_USAGE,
                                         "the sheet '%s' of %s is a chart, a dialog or a macro, "
                                         "and holds no table; name one of %s",
                                         wanted, book, all);
}

static bool index_fields(probing *job) {
    const kp_source_setup *setup = &job->source->setup;
    const kp_container *container = job->source->container;
    const size_t count =
        container->csv.no_header || container->sheet != NULL ? 0 : setup->checked_field_count;
    job->last_rows = KP_NEW(&job->arena, uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        const kp_text name = kp_text_of(setup->checked_fields[index]);
        if (kp_name_index_first(&job->fields, name, KP_NAME_ALIKE) == KP_NO_NAME) {
            job->field_count++;
            if (!kp_name_index_add(&job->fields, name)) {
                return false;
            }
        }
    }
    return job->last_rows != NULL;
}

static kp_status refuse_choice(probing *job, kp_contents *contents, const candidate *fitting,
                               size_t count, kp_error *error) {
    const char *names = list_names(contents, count > 0 ? fitting : NULL, count, &job->arena);
    KP_TRY_ALLOC(names, error);
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "%s has several sheets%s: %s; %s with --sheet (`sheet` in a check file)",
                   contents->package.name,
                   job->field_count == 0 ? ""
                   : count > 0           ? " that may hold the table"
                                         : ", and none has all the checked fields",
                   names, count > 0 ? "name one" : "mend the fields' names, or name a sheet");
}

static kp_status find_by_fields(probing *job, kp_book *book, const kp_sheet **sheet,
                                kp_error *error) {
    kp_contents *contents = &book->contents;
    candidate *fitting = KP_NEW(&job->arena, candidate, contents->sheets.count);
    KP_TRY_ALLOC(fitting != NULL && index_fields(job), error);
    size_t count = 0;
    for (size_t index = 0; index < contents->sheets.count; index++) {
        candidate *own = &fitting[count];
        *own = (candidate){.sheet = &contents->sheets.items[index]};
        KP_TRY(probe(job, book, own, error));
        *sheet = own->is_filled ? own->sheet : *sheet;
        count += own->is_filled;
    }
    const size_t filled = count;
    if (filled <= 1) {
        return KP_OK;
    }
    if (job->field_count > 0) {
        count = drop_glossaries(fitting, drop_other_tables(fitting, count, job->field_count),
                                job->field_count);
    }
    if (count != 1) {
        return refuse_choice(job, contents, fitting, count, error);
    }
    *sheet = fitting->sheet;
    KP_TRY_ALLOC(kp_notes_add(job->source->setup.warnings,
                              "%s: of its %zu sheets with values, only '%s' has the checked "
                              "fields, and was read; --sheet names another",
                              contents->package.name, filled, (*sheet)->name),
                 error);
    return KP_OK;
}

kp_status kp_sheet_choose(kp_book *book, const kp_sheet **sheet, kp_error *error) {
    kp_contents *contents = &book->contents;
    probing job = {.source = contents->package.source};
    const char *wanted = job.source->container->sheet;
    wanted = kp_string_equal(wanted, KP_ONLY_SHEET) ? NULL : wanted;
    size_t count = 0;
    for (size_t index = 0; index < contents->sheets.count; index++) {
        *sheet = contents->sheets.items[index].has_cells ? &contents->sheets.items[index] : *sheet;
        count += contents->sheets.items[index].has_cells;
    }
    if (count == 0) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s has no sheet with cells; check the step that wrote it",
                       contents->package.name);
    }
    const kp_status status = wanted != NULL ? find_named(contents, wanted, &job.arena, sheet, error)
                             : count > 1    ? find_by_fields(&job, book, sheet, error)
                                            : KP_OK;
    kp_name_index_free(&job.fields);
    kp_arena_free(&job.arena);
    return status;
}
