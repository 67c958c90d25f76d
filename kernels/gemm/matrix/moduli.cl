// The residue number system in which float64 products are computed exactly. GAUSSIAN says whether
// they are complex.
//
// The moduli are coprime, and their PRODUCT is above 2^117.69. An integer is the sum of its
// residues times their WEIGHTS, modulo that: a weight is 1 modulo its own modulus, and 0 modulo the
// others. Long integers are written in three signed limbs of 40 bits, the leading one first.
//
// -1 has a square root j modulo each of the complex moduli. So re + j im and re - j im multiply
// apart, and two real products make a complex one. The real part is half their sum, and the
// imaginary part is their difference over 2 j; the weights hold those divisors.

#define LIMBS 3
#define LIMB 0x1p40

// Lines are scaled to a 2-norm of at most 2^NORM_BITS, so no sum reaches half the moduli's product.
#define NORM_BITS 58.335f
// Rounding the scaled lines to integers is harmless where their magnitudes have this cosine.
#define LEAST_COSINE 0.1f
// A magnitude is an int8 of this many steps to the root mean square of its line.
#define MAGNITUDE_STEPS 16

#ifndef GAUSSIAN
#define GAUSSIAN COMPLEX
#endif

// The int8 products for each modulus.
#define MODULUS_PRODUCTS (GAUSSIAN ? 2 : STRASSEN ? 7 : 1)

#if GAUSSIAN
#define MODULUS_COUNT 16
constant uint MODULI[] = {241, 233, 229, 221, 205, 197, 193, 181,
                          173, 157, 149, 137, 113, 109, 101, 97};
constant uint ROOTS[] = {64, 89, 107, 21, 32, 14, 81, 19, 80, 28, 44, 37, 15, 33, 10, 22};
constant long PRODUCT[] = {221874646356, -180914632090, 401594862929};
constant long WEIGHTS[][2][LIMBS] = {
    {{25777967211, 512768675317, -523627789668}, {-96667377043, 1262816171, 39458862647}},
    {{83798149697, -412810456874, 500876430872}, {85702653099, -197292407030, -137451430294}},
    {{63946404627, -469859726351, -234755842246}, {35848741988, -413339614015, 184920526737}},
    {{-37146434005, -303047229293, 385504742983}, {-107423471313, 490580576848, 193625595625}},
    {{-24893253006, 245563536120, 287478239389}, {-90914489238, -537304860834, 189433165596}},
    {{-18020275846, -175069853964, -233542824400}, {30409215490, 432869332037, -430530204657}},
    {{-8047266966, -301073707126, 236100246537}, {-13795314799, -359053265390, -537695258316}},
    {{26968189060, -192079820352, 73111234782}, {-68646299425, -10847560821, 513587892776}},
    {{93623405688, -305139807760, 4214581917}, {53865521081, -431610542440, 122919252914}},
    {{28264286160, -23046449948, 303275897188}, {96098572944, -78357929822, -288275902892}},
    {{50629113934, -498797439014, -542978353350}, {-8934549518, 346731695773, 419205482290}},
    {{27531890424, -311372024419, -455781896935}, {90693286102, -378924534690, 180206829048}},
    {{29452386684, 443033970371, -189945732305}, {1963492446, -410269053086, 353840827105}},
    {{95670719071, -148619900024, -290849324037}, {-50888680357, 172628595994, -172807014637}},
    {{43935573536, -210004739467, -453902698044}, {4393557354, -460805125057, -155341432582}},
    {{73195759623, -501754862991, -60213010912}, {-57184187205, -123400088808, -262196230537}},
};
#else
#define MODULUS_COUNT 15
constant uint MODULI[] = {256, 255, 253, 251, 247, 241, 239, 233,
                          229, 227, 223, 217, 211, 199, 197};
constant long PRODUCT[] = {236521294571, -536819512117, 537241723136};
constant long WEIGHTS[][1][LIMBS] = {
    {{-28641250514, -437505685837, 394504885761}},  {{-109449069644, -432855430427, 109274281472}},
    {{-57961740171, -472526903200, -175115032064}}, {{-65962114024, 386258939235, 327648792064}},
    {{114909130965, 473688571373, -322133669888}},  {{981416160, 47957711176, 15916085504}},
    {{-97973255910, 42946352369, 366320325376}},    {{81209028179, -311726930984, -4296683520}},
    {{67134865271, 116503855318, 291731655936}},    {{65642473824, -512259917826, -185110457088}},
    {{100760192754, 279156251165, 317619609856}},   {{87196790625, 80772251421, 10587131904}},
    {{53805792130, -236761101387, -39323496448}},   {{-84386994545, -283637259440, 532119904000}},
    {{109256029472, -376341842850, -2989981952}},
};
#endif

// The residues of each 64 columns of c lie as the matrix units hold them: every fourth pair in
// turn.
INLINE int residue_column(const int col) {
  return (col & -64) + col % 8 / 2 * 16 + col % 64 / 8 * 2 + col % 2;
}
