steadyhand_tests(trust_unit_tests auth local_trust planner_api process rpc session)
