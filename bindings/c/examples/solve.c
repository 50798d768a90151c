// Finds a program from examples and another from a check, and calls them.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <levin.h>

static void must(LevinError *error) {
    if (error) {
        fprintf(stderr, "error %d: %s\n", levin_error_code(error), levin_error_message(error));
        levin_error_free(error);
        exit(EXIT_FAILURE);
    }
}

// Solves a task, prints the answer as C, and calls it on one argument.
static void solve_and_call(const LevinTask *task, int64_t argument) {
    LevinOptions options = levin_options_default();
    options.seconds = 300;
    LevinReport *report;
    must(levin_solve(task, &options, &report));
    if (!report->program) {
        fprintf(stderr, "no program up to phase %" PRIu32 "\n", report->phase);
        exit(EXIT_FAILURE);
    }

    char *source;
    must(levin_program_emit(report->program, "c", (const char *[]){"n"}, 1, &source));
    puts(source);
    levin_text_free(source);

    LevinFunction *function;
    must(levin_program_compile(report->program, NULL, UINT64_MAX, NULL, &function));
    LevinValue result;
    must(levin_function_call(function, &argument, 1, &result));
    if (result.status == LEVIN_STATUS_HALTED) {
        printf("// f(%" PRId64 ") = %" PRId64 "\n\n", argument, result.value);
    }
    levin_function_free(function);
    levin_report_free(report);
}

// Whether the output is the first multiple of *user from the input on.
static bool rounds_up(void *user, const int64_t *inputs, size_t count, int64_t output, LevinSteps *steps) {
    (void)count, (void)steps;
    int64_t unit = *(const int64_t *)user;
    return output % unit == 0 && output >= inputs[0] && output < inputs[0] + unit;
}

int main(void) {
    LevinMachine *machine;
    must(levin_machine_open("int", &machine));

    const int64_t numbers[] = {0, 1, 2, 3, 4, 5}, factorials[] = {1, 1, 2, 6, 24, 120};
    LevinTask *task;
    must(levin_task_examples(machine, numbers, factorials, 6, 1, &task));
    solve_and_call(task, 10);
    levin_task_free(task);

    const int64_t sizes[] = {3, 8, 13, 50, 99, 200, 1001};
    int64_t unit = 2;
    must(levin_task_examples(machine, sizes, NULL, 7, 1, &task));
    must(levin_task_check_each(task, rounds_up, &unit));
    solve_and_call(task, 12345);
    levin_task_free(task);

    levin_machine_free(machine);
}
