// Calls every function of the header, on good input and on bad. It runs from the root of the repository,
// and its argument names a file that it may make.

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <levin.h>

#define OK(call) expect(__LINE__, call, LEVIN_CODE_OK, "")
#define REFUSED(call, cause) expect(__LINE__, call, LEVIN_CODE_INPUT, cause)
#define NO_FILE(call, cause) expect(__LINE__, call, LEVIN_CODE_FILE, cause)

static void expect(int line, LevinError *error, LevinCode code, const char *cause) {
    if (levin_error_code(error) != code || !strstr(levin_error_message(error), cause)) {
        fprintf(stderr, "line %d: code %d, \"%s\"\n", line, levin_error_code(error), levin_error_message(error));
        exit(EXIT_FAILURE);
    }
    levin_error_free(error);
}

static LevinMachine *open_machine(const char *name) {
    LevinMachine *machine;
    OK(levin_machine_open(name, &machine));
    return machine;
}

static LevinTask *examples(const char *name, const int64_t *inputs, const int64_t *outputs, size_t rows) {
    LevinMachine *machine = open_machine(name);
    LevinTask *task;
    OK(levin_task_examples(machine, inputs, outputs, rows, 1, &task));
    levin_machine_free(machine);
    return task;
}

static LevinTask *noise(void) {
    return examples("int", (int64_t[]){3, 4, 5, 6}, (int64_t[]){7919, 104729, 1223, 90001}, 4);
}

static LevinFunction *compile(const char *name, const char *text, uint64_t steps, const LevinCancel *cancel) {
    LevinMachine *machine = open_machine(name);
    LevinProgram *program;
    LevinFunction *function;
    OK(levin_program_parse(machine, text, &program));
    OK(levin_program_compile(program, "both", steps, cancel, &function));
    levin_program_free(program);
    levin_machine_free(machine);
    return function;
}

static LevinOptions patient(void) {
    LevinOptions options = levin_options_default();
    options.seconds = INFINITY;
    options.strict = true;
    options.threads = 2;
    return options;
}

// Checks the answer to a task, and frees the task.
static void solves(LevinTask *task, const char *expected) {
    LevinOptions options = patient();
    LevinReport *report;
    char *text;
    OK(levin_solve(task, &options, &report));
    assert(report->ending == LEVIN_ENDING_FOUND && report->bits > 0 && report->steps > 0 && !report->fallback);
    OK(levin_program_text(report->program, &text));
    if (strcmp(text, expected)) {
        fprintf(stderr, "found \"%s\" and not \"%s\"\n", text, expected);
        exit(EXIT_FAILURE);
    }
    levin_text_free(text);
    levin_report_free(report);
    levin_task_free(task);
}

static void tasks(void) {
    LevinMachine *machine = open_machine("int"), *other;
    LevinTask *task;
    OK(levin_task_open(machine, "examples/factorial.csv", &task));
    solves(task, "1 x times i mul end");

    const char *only[] = {"x", "add", "mul"}, *without[] = {"mul"};
    OK(levin_machine_adjusted(machine, only, 3, without, 1, (int64_t[]){60}, 1, &other));
    OK(levin_task_examples(other, (int64_t[]){1, 2, 7}, (int64_t[]){61, 62, 67}, 3, 1, &task));
    solves(task, "x 60 add");
    levin_machine_free(other);
    levin_machine_free(machine);

    const char *source = "format = 1\nword = 'u8'\n[instructions]\none = 'print 1'\ntwo = 'print 2'";
    OK(levin_machine_parse("printer", source, &machine));
    OK(levin_task_output(machine, (int64_t[]){2, 1, 2}, 3, false, &task));
    solves(task, "two one two");
    levin_machine_free(machine);

    solves(examples("bits64", (int64_t[]){0, -1, 5, INT64_MIN}, (int64_t[]){-1, 0, -6, INT64_MAX}, 4), "x not");
}

static bool is_square(void *user, const int64_t *inputs, size_t count, int64_t output, LevinSteps *steps) {
    assert(count == 1);
    return levin_steps_spend(steps, *(uint64_t *)user) && output == inputs[0] * inputs[0];
}

static bool are_squares(void *user, const int64_t *outputs, size_t count, LevinSteps *steps) {
    return levin_steps_spend(steps, 1) && count == 3 && !memcmp(outputs, user, count * sizeof *outputs);
}

static void conditions(void) {
    int64_t inputs[] = {3, 5, 12}, squares[] = {9, 25, 144};
    uint64_t cost = 2;
    LevinTask *task[5];
    for (int each = 0; each < 5; each++) {
        task[each] = examples("int", inputs, NULL, 3);
    }
    OK(levin_task_check(task[0], "out == x * x"));
    OK(levin_task_check_each(task[1], is_square, &cost));
    OK(levin_task_check_all(task[2], are_squares, squares));
    OK(levin_task_maximize(task[3], "out == x * x"));
    OK(levin_task_minimize(task[4], "out != x * x"));
    for (int each = 0; each < 5; each++) {
        REFUSED(levin_task_check(task[each], NULL), "`expression` is NULL");
        solves(task[each], "x x mul");
    }
}

struct Watch {
    sem_t running;
    LevinCancel *cancel;
};

static void on_progress(void *user, uint32_t phase, uint64_t candidates) {
    if (phase >= 12 && candidates > 0) {
        sem_post(&((struct Watch *)user)->running);
    }
}

static void *cancel_once_running(void *user) {
    struct Watch *watch = user;
    sem_wait(&watch->running);
    levin_cancel_raise(watch->cancel);
    return NULL;
}

static void ends(LevinOptions options, LevinEnding ending) {
    LevinTask *task = noise();
    LevinReport *report;
    OK(levin_solve(task, &options, &report));
    assert(report->ending == ending && !report->program);
    levin_report_free(report);
    levin_task_free(task);
}

static void limits(void) {
    LevinOptions options = patient();
    options.max_phase = 12;
    options.prior = "uniform";
    ends(options, LEVIN_ENDING_PHASE_LIMIT);
    options = patient();
    options.seconds = 0;
    ends(options, LEVIN_ENDING_TIME_LIMIT);
    options = patient();
    options.max_length = 2;
    ends(options, LEVIN_ENDING_EXHAUSTED);

    struct Watch watch = {.cancel = levin_cancel_new()};
    pthread_t thread;
    assert(!sem_init(&watch.running, 0, 0) && !pthread_create(&thread, NULL, cancel_once_running, &watch));
    options = patient();
    options.cancel = watch.cancel;
    options.progress = on_progress;
    options.user = &watch;
    ends(options, LEVIN_ENDING_INTERRUPTED);
    assert(!pthread_join(thread, NULL) && !sem_destroy(&watch.running));

    LevinFunction *endless = compile("int", "1 while end", UINT64_MAX, watch.cancel);
    levin_cancel_free(watch.cancel);
    LevinValue value;
    OK(levin_function_call(endless, NULL, 0, &value));
    assert(value.status == LEVIN_STATUS_INTERRUPTED);
    levin_function_free(endless);
}

static void count_calls(void *user, uint32_t phase, uint64_t candidates) {
    (void)phase, (void)candidates;
    ++*(int *)user;
}

static void checkpoints(const char *path) {
    LevinTask *task = noise(), *other = examples("int", (int64_t[]){1, 2}, (int64_t[]){2, 4}, 2);
    LevinOptions options = patient();
    LevinReport *report;
    int calls[2] = {0};
    options.checkpoint = path;
    options.max_phase = 14;
    options.threads = 1;
    options.progress = count_calls;
    remove(path);
    for (int run = 0; run < 2; run++) {
        options.user = &calls[run];
        OK(levin_solve(task, &options, &report));
        assert(report->ending == LEVIN_ENDING_PHASE_LIMIT && report->phase == 14);
        levin_report_free(report);
    }
    assert(calls[1] < calls[0]);
    REFUSED(levin_solve(other, &options, &report), "another search");
    assert(!remove(path));
    options.checkpoint = "examples/factorial.csv";
    REFUSED(levin_solve(task, &options, &report), "not a checkpoint");
    options.checkpoint = "no such folder/checkpoint";
    NO_FILE(levin_solve(task, &options, &report), "no such folder");
    levin_task_free(task);
    levin_task_free(other);
}

static void functions(void) {
    LevinFunction *function = compile("int", "x y times 3 mul end", 20, NULL);
    LevinValue values[3];
    OK(levin_function_map(function, (int64_t[]){-2, 3, INT64_MAX, 1, 0, 99}, 3, 2, values));
    assert(values[0].status == LEVIN_STATUS_HALTED && values[0].value == -54);
    assert(values[1].status == LEVIN_STATUS_FAULT && values[2].status == LEVIN_STATUS_OUT_OF_STEPS);
    OK(levin_function_map(function, NULL, 0, 2, NULL));
    REFUSED(levin_function_map(function, (int64_t[]){1, 2}, 1, 2, NULL), "`out` is NULL");
    REFUSED(levin_function_map(function, (int64_t[]){1, 2}, SIZE_MAX, 2, values), "that long");
    REFUSED(levin_function_call(function, (int64_t[]){1}, 1, values), "needs 2 argument");
    levin_function_free(function);

    function = compile("bf", ",.+.", UINT64_MAX, NULL);
    LevinOutcome *outcome;
    OK(levin_function_run(function, (int64_t[]){255}, 1, &outcome));
    assert(outcome->status == LEVIN_STATUS_HALTED && outcome->steps == 4);
    assert(outcome->count == 2 && outcome->output[0] == 255 && outcome->output[1] == 0);
    levin_outcome_free(outcome);
    REFUSED(levin_function_run(function, (int64_t[]){-1}, 1, &outcome), "-1 does not fit");
    REFUSED(levin_function_call(function, NULL, 0, values), "prints");
    levin_function_free(function);
}

static void bad_input(void) {
    LevinMachine *machine = NULL;
    REFUSED(levin_machine_open("no such machine", &machine), "no such machine");
    REFUSED(levin_machine_open("\xff", &machine), "not UTF-8");
    REFUSED(levin_machine_open(NULL, &machine), "`name_or_path` is NULL");
    REFUSED(levin_machine_open("int", NULL), "`out` is NULL");
    REFUSED(levin_machine_parse("mine", "format = ", &machine), "mine, line 1");
    assert(!machine);

    machine = open_machine("int");
    LevinProgram *program;
    char *text;
    REFUSED(levin_program_parse(machine, "x add", &program), "`add`");
    OK(levin_program_parse(machine, "x", &program));
    REFUSED(levin_program_emit(program, "cobol", NULL, 0, &text), "no language `cobol`");
    REFUSED(levin_program_emit(program, "c", (const char *[]){NULL}, 1, &text), "`names` is NULL");
    levin_program_free(program);

    LevinTask *task;
    LevinReport *report;
    REFUSED(levin_task_examples(machine, NULL, NULL, 2, 1, &task), "`inputs` is NULL");
    NO_FILE(levin_task_open(machine, "no such table.csv", &task), "no such table.csv");
    REFUSED(levin_solve(NULL, NULL, &report), "`task` is NULL");
    levin_machine_free(machine);

    task = noise();
    LevinOptions options = patient();
    options.seconds = NAN;
    REFUSED(levin_solve(task, &options, &report), "`seconds`");
    options = patient();
    options.backend = "abacus";
    REFUSED(levin_solve(task, &options, &report), "no backend `abacus`");
    REFUSED(levin_task_check_each(task, NULL, NULL), "`check` is NULL");
    OK(levin_task_check(task, "out == nobody"));
    REFUSED(levin_solve(task, NULL, &report), "nobody");
    levin_task_free(task);

    levin_report_free(NULL);
    levin_text_free(NULL);
    levin_cancel_raise(NULL);
}

int main(int count, char **arguments) {
    assert(count == 2);
    unsigned major, minor, patch;
    assert(sscanf(levin_version(), "%u.%u.%u", &major, &minor, &patch) == 3);
    tasks();
    conditions();
    limits();
    checkpoints(arguments[1]);
    functions();
    bad_input();
}
