#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Counts that cannot be true give no value. The counts are made up, and given as perf prints them."""

from testlib import each, has, main, pmutree_json, same, test, write

SHARES = "std.retiring,std.frontend_bound,std.backend_bound,std.bad_speculation"


def values(counts, *arguments, percent=100):
    """For each result its value, or else its cause. A saved run must give the same."""
    write("perf.csv", "".join(f"{count:.0f};;{event};1000000000;{percent}.00;;\n"
                              for event, count in counts.items()))
    live, again = ([row.get("cause", row["value"]) for row in pmutree_json("stat", "--input", *words)]
                   for words in (["perf.csv", *arguments, "--save", "saved"], ["saved"]))
    same(again, live)
    return live


@each({"skylake": ("skylake", "inst_retired.any", "br_inst_retired.all_branches"),
       "amdzen4": ("amdzen4", "ex_ret_instr", "ex_ret_brn"),
       "neoverse-n1": ("neoverse-n1", "inst_retired", "br_retired"),
       "power10": ("power10", "pm_run_inst_cmpl", "pm_br_cmpl")})
def billions_of_instructions_have_branches(model, instructions, branches):
    select = ["--model", model, "-e", f"{instructions},{branches}"]
    count, cause = values({instructions: 4e9, branches: 0}, *select)
    same(count, 4e9)
    has(cause, "stays at 0")
    same(values({instructions: 400, branches: 0}, *select), [400, 0])


@test
def a_rare_event_may_be_zero_unless_a_common_one_is():
    events = ["inst_retired.any", "br_inst_retired.all_branches", "machine_clears.smc"]
    select = ["--model", "skylake", "-e", ",".join(events)]
    same(values(dict(zip(events, (4e9, 1e9, 0))), *select)[2], 0)
    has(values(dict(zip(events, (4e9, 0, 0))), *select)[2], "stays at 0")


@test
def an_event_of_user_space_is_judged_beside_others_of_user_space():
    def cycles(other):
        return values({"cycles:u": 0, other: 4e9}, "--model", "skylake", "-e", f"cycles:u,{other}")[0]

    has(cycles("instructions:u"), "stays at 0")
    same(cycles("instructions:k"), 0)


@test
def only_a_tight_loop_mispredicts_nothing():
    """An event that took turns, and left the kernel out, may have seen nothing but the loop."""
    counts = {"inst_retired.any:u": 4e9, "br_misp_retired.all_branches:u": 0}
    select = ["--model", "skylake", "-M", "std.branch_mpki"]
    has(values(counts, *select)[0], "stays at 0")
    same(values(counts, *select, percent=50), [0])


def zen4(retiring, frontend, backend, speculation, contention=0):
    """From percentages of the slots, of which Zen 4 has six in a cycle."""
    one = 6e9 / 100
    return {"ls_not_halted_cyc": 1e9, "ex_ret_ops": retiring * one,
            "de_src_op_disp.all": (retiring + speculation) * one,
            "de_no_dispatch_per_slot.no_ops_from_frontend": frontend * one,
            "de_no_dispatch_per_slot.backend_stalls": backend * one,
            "de_no_dispatch_per_slot.smt_contention": contention * one}


@each({"an impossible share": (zen4(150, 20, 20, 5), SHARES, "works out at 150%"),
       "too much": (zen4(50, 40, 40, 5), SHARES, "add up to 135%"),
       "too much in two shares": (zen4(70, 60, 0, 0), "retiring,frontend_bound", "add up to 130%"),
       "too little": (zen4(10, 10, 10, 5, 15), "TopdownL1", "add up to 50%")})
def a_level_has_no_value_with(counts, metrics, cause):
    for value in values(counts, "--model", "amdzen4", "-M", metrics):
        has(value, cause)


@test
def shares_that_need_not_make_a_whole_keep_their_values():
    counts = zen4(10, 20, 25, 5, 40)
    for metrics, expected in ((SHARES, [10, 20, 25, 5]), ("retiring,frontend_bound", [10, 20]),
                              ("TopdownL1", [25, 5, 20, 10, 40])):
        same([round(value) for value in values(counts, "--model", "amdzen4", "-M", metrics)], expected)


@test
def a_core_without_smt_has_four_shares_that_make_a_whole():
    counts = {"cpu_clk_unhalted.core": 1e9, "topdown_retiring.all": 1e9, "topdown_fe_bound.all": 1e9,
              "topdown_be_bound.all": 1e9, "topdown_bad_speculation.all": 0}
    counts.update({f"{name}_p": count for name, count in counts.items()})
    for value in values(counts, "--model", "sierraforest", "-M", SHARES):
        has(value, "add up to 50%")


@test
def the_second_level_falls_with_the_first():
    counts = {**zen4(50, 40, 40, 5), "ex_ret_ucode_ops": 1e8}
    has(values(counts, "--model", "amdzen4", "-M", "retiring_microcode,TopdownL1")[-2], "add up to 135%")


main()
