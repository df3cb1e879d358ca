find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(re2 REQUIRED)
graft_module(regex FOLDERS . LIBRARIES re2::re2 ICU::uc ICU::i18n)
