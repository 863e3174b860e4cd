"""Every number that decides a call, other than the settings and what is learnt. Each run stores them."""

# Calibration
TRIALS = 3000  # library specimens that are left out in turn, at one locus
UNALIGNED_TRIALS = 1000  # fewer where each costs some dozens of pairwise alignments
TRIALS_PER_SPECIES = 8
RANK_TRIALS = 1200  # species that are left out with their genus, family and so on
COMBINED_TRIALS = 1500  # specimens that are left out to weigh several loci, or a place
MOST_LACKING = 0.1  # of those, the share whose species is made to lack a locus, if so many of the library's do
CROWDED_HAPLOTYPE = 200  # species; a barcode that more of them share is not used for trials
PRIOR_STRENGTH = 10.0  # the precision of each weight around its shipped value
PRIOR_SPREAD = 0.3  # the standard deviation of a factor on all of them
TAXON_PRIOR_STRENGTH = 1.5  # likewise above species
FITTED_SHARE = 0.3  # of missing taxa while fitting; any other share is a shift in the odds

# What is measured
FULL_LENGTH = 450  # sites compared, below which a match counts for less
FRAGMENT_SHARE = 0.75  # of the library's usual length, below which a read is calibrated on cut specimens
SURELY_SHORT = 300  # bases; a longer read is no fragment where the library's own specimens overlap as little
FAR_RIVAL = 0.15  # a rival further off says no more than one at this distance
NO_RIVAL = 0.05  # where the library has too few species to show a rival, one is assumed at this distance
EXACT_MATCH_ODDS = 0.5  # the least for a known species, before the share counts, however crowded the barcode
RELATIVES = 32  # nearest species that are looked at for the ranks above species
LEAST_DOUBT = 0.03  # a sample with less chance of being a missing species needs no such look
CLOSE_RELATIVE = 0.9  # the part of that chance which goes to its match's genus, and of the rest to each higher taxon

# The share of missing taxa
BASE_SHARE = 0.15  # of samples from missing species, even where every known species is well sampled
MOST_LIBRARY_SHARE = 0.5
PRIOR_SAMPLES = 10  # the library's own estimate counts as this many samples
MOST_REPEATS = 5  # samples with the same match are no independent evidence, and together count as this many
MOST_SAMPLES = 250  # more count as this many, since the error of the calibration does not shrink with them
LEAST_SHARE, MOST_SHARE = 0.02, 0.95
MOST_HIGHER_SHARE = 0.6  # of the samples that are new at one rank, those taken to be new at the next too

# Series of like specimens among the samples
SERIES_REACH = 0.02  # the greatest distance between two of them
SERIES_RATE, MOST_SERIES_RATE = 0.2, 0.8  # the share of samples expected to be in one, and the most that is believed
COMMON_BARCODE = 4  # identical references; more make a barcode no likelier to recur

# Where one taxon fills most of the library, no trial shows where it ends. It is trusted to about these distances.
GENUS_REACH, FAMILY_REACH, ORDER_REACH, HIGHER_REACH = 0.09, 0.13, 0.16, 0.25
LEAST_REACH = 0.03  # which is also that of a species, in a library of subspecies
REACH_BEYOND_LIBRARY = 2.0  # and at most this many times as far as the library's most isolated species are

# Places and checklists
LEAST_PLACED = 20  # library records with a place, below which places are not used
TRIAL_REGIONS, REGION_KM = 16, 2000.0  # regions that trials hide in turn, and their width
SAME_PLACE_KM = 40.0
LOCAL_RECORDS = 0.03  # the share of the library's records that sets the scale of distances around a sample
OUT_OF_RANGE_KM, RANGE_RECORDS = 500.0, 3
UNLISTED_ODDS = 0.05  # of a species that is not on the checklist, against one that is
DECIDING_ODDS = 3.0  # by which place or checklist must favour a species to overrule one with as good a match

# Verdicts
SAFE_TAXON = 0.9  # the least probability at which a genus or higher taxon is named
UNKNOWN_FROM = 0.5  # the probability of a missing species
SERIOUS_RIVAL, LIKELY_RIVAL = 0.25, 0.1  # a rival goes on the label with this share of the pick's chance, and this much
MOST_ON_LABEL = 3  # names; more are replaced by the lowest taxon that holds them
MOST_PROBABILITY = 0.999
SURE_LOCUS, EXCLUDED_BY_LOCUS = 0.8, 0.02  # a locus disagrees if it gives another species the one, the pick the other
CONFLICT_GAP = 0.02  # a locus with the pick this much further off than another species overrules any probability
FAR_BEHIND = 2.0  # times that gap, or the variation within species, at which it does so without naming a rival
HETEROZYGOUS_SHARE = 0.1  # of a locus's records with mixed bases, above which those are taken for alleles
FAR_FROM_ALL = 0.18  # nothing nearer than this is called contamination, however tight the library
NO_PICK_FROM = 0.35  # a sample that is far from everything gets no pick at this distance, where chance decides it
UNNAMED_LEAD = 0.003  # by which an unnamed record of the same genus must be nearer than the pick to cast doubt on it
ODD_REFERENCE_TRUST = 0.5  # multiplies what rests on a lone reference that is far from the rest of its genus
MIXED_SITES, MIXED_SHARE = 2, 0.5  # of the sites that separate two species, those that make a mixture
