"""Small labelled tables of counts, rates, strata, utilities or losses."""
