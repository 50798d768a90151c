// Times each call on a small and a large input, in processor time. Freeing the result is included.
// Its argument names a file that it may make.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <levin.h>

// Repeats some statements in ever larger batches, until one has taken a tenth of a second.
#define TIME(name, ...) \
    for (long repeats = 1;; repeats *= 2) { \
        clock_t start = clock(); \
        for (long each = 0; each < repeats; each++) { \
            __VA_ARGS__; \
        } \
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC; \
        if (seconds >= 0.1) { \
            printf("%-18s %7zu %14.3f us\n", name, size, 1e6 * seconds / repeats); \
            break; \
        } \
    }

enum { LARGE = 100000 };
static int64_t inputs[LARGE], squares[LARGE];
static LevinValue values[LARGE];

static void must(LevinError *error) {
    if (error) {
        fprintf(stderr, "%s\n", levin_error_message(error));
        exit(EXIT_FAILURE);
    }
}

static bool is_square(void *user, const int64_t *row, size_t count, int64_t output, LevinSteps *steps) {
    (void)user, (void)count;
    return levin_steps_spend(steps, 1) && output == row[0] * row[0];
}

static bool are_squares(void *user, const int64_t *outputs, size_t count, LevinSteps *steps) {
    (void)user, (void)steps;
    return !memcmp(outputs, squares, count * sizeof *outputs);
}

static void solve(LevinTask *task, const char *checkpoint) {
    LevinOptions options = levin_options_default();
    options.threads = 1;
    options.checkpoint = checkpoint;
    LevinReport *report;
    must(levin_solve(task, &options, &report));
    if (!report->program) {
        fprintf(stderr, "no program: ending %d\n", report->ending);
        exit(EXIT_FAILURE);
    }
    levin_report_free(report);
}

// `size` is the number of instructions that are declared, or of constants that are added.
static void machines(const LevinMachine *base, size_t size) {
    char *source = malloc(64 * (size + 1)), *end = source;
    end += sprintf(end, "format = 1\nword = 'i64'\n[instructions]\n");
    for (size_t each = 0; each < size; each++) {
        end += sprintf(end, "p%zu = 'print %zu'\n", each, each);
    }
    LevinMachine *machine;
    TIME("machine_parse", must(levin_machine_parse("m", source, &machine)), levin_machine_free(machine))
    TIME("machine_adjusted", must(levin_machine_adjusted(base, NULL, 0, NULL, 0, squares, size, &machine)),
         levin_machine_free(machine))
    free(source);
}

// `size` is the number of rows.
static void tasks(const LevinMachine *machine, size_t size, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    for (size_t row = 0; row < size; row++) {
        fprintf(file, "%lld,%lld\n", (long long)inputs[row], (long long)squares[row]);
    }
    fclose(file);
    LevinTask *task;
    TIME("task_open", must(levin_task_open(machine, path, &task)), levin_task_free(task))
    TIME("task_output", must(levin_task_output(machine, squares, size, false, &task)), levin_task_free(task))
    TIME("task_examples", must(levin_task_examples(machine, inputs, squares, size, 1, &task)), levin_task_free(task))

    must(levin_task_examples(machine, inputs, squares, size, 1, &task));
    TIME("solve", solve(task, NULL))
    TIME("solve, checkpoint", remove(path), solve(task, path))
    remove(path);
    levin_task_free(task);

#define TIME_CONDITION(name, add) \
    TIME(name, must(levin_task_examples(machine, inputs, NULL, size, 1, &task)), must(add), solve(task, NULL), \
         levin_task_free(task))
    TIME_CONDITION("solve, check", levin_task_check(task, "out == x * x"))
    TIME_CONDITION("solve, maximize", levin_task_maximize(task, "out == x * x"))
    TIME_CONDITION("solve, minimize", levin_task_minimize(task, "out != x * x"))
    TIME_CONDITION("solve, check_each", levin_task_check_each(task, is_square, NULL))
    TIME_CONDITION("solve, check_all", levin_task_check_all(task, are_squares, NULL))
}

// `size` is the number of instructions, and is odd.
static void programs(const LevinMachine *machine, size_t size) {
    char *source = malloc(4 * size), *end = source + sprintf(source, "x"), *text;
    for (size_t each = 0; each < size / 2; each++) {
        end += sprintf(end, each % 2 ? " x add" : " 7 xor");
    }
    LevinProgram *program;
    LevinFunction *function;
    LevinOutcome *outcome;
    TIME("program_parse", must(levin_program_parse(machine, source, &program)), levin_program_free(program))
    must(levin_program_parse(machine, source, &program));
    TIME("program_text", must(levin_program_text(program, &text)), levin_text_free(text))
    TIME("program_emit", must(levin_program_emit(program, "c", NULL, 0, &text)), levin_text_free(text))
    TIME("program_compile", must(levin_program_compile(program, NULL, UINT64_MAX, NULL, &function)),
         levin_function_free(function))
    must(levin_program_compile(program, NULL, UINT64_MAX, NULL, &function));
    TIME("function_call", must(levin_function_call(function, inputs, 1, values)))
    TIME("function_run", must(levin_function_run(function, inputs, 1, &outcome)), levin_outcome_free(outcome))
    TIME("function_map, 1", must(levin_function_map(function, inputs, 1, 1, values)))
    TIME("function_map, 10^5", must(levin_function_map(function, inputs, LARGE, 1, values)))
    levin_function_free(function);
    levin_program_free(program);
    free(source);
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: %s SCRATCH-FILE\n", arguments[0]);
        return EXIT_FAILURE;
    }
    for (int64_t row = 0; row < LARGE; row++) {
        inputs[row] = row + 3;
        squares[row] = inputs[row] * inputs[row];
    }
    size_t size = 1;
    LevinMachine *machine;
    TIME("machine_open", must(levin_machine_open("int", &machine)), levin_machine_free(machine))
    TIME("cancel", LevinCancel *cancel = levin_cancel_new(); levin_cancel_raise(cancel); levin_cancel_free(cancel))
    must(levin_machine_open("int", &machine));
    machines(machine, 2);
    machines(machine, 60);
    tasks(machine, 8, arguments[1]);
    tasks(machine, LARGE, arguments[1]);
    programs(machine, 5);
    programs(machine, 10001);
    levin_machine_free(machine);
}
